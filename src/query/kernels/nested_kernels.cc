#include "query/kernels/nested_kernels.h"

#include <string>

#include "segment/sort_key.h"
#include "types/cast.h"
#include "types/nested_cast.h"
#include "types/nested_value.h"

namespace thetis::query {
namespace {

void MakeMap(const KernelBatch& batch) {
  Entries map(batch.result.type());
  for (const uint32_t row : batch.rows) {
    map.Clear();
    for (size_t field = 0; field < batch.arguments.size(); ++field) {
      Entries items(batch.arguments[field].type());
      items.Unpack(batch.arguments[field].GetString(row));
      map[field].Append(items[0]);
    }
    for (size_t entry = 0; entry < map.size(); ++entry) {
      if (!map[0].IsNull(entry)) continue;
      Fail(ErrorCode::kBadValue, "Key {} of a MAP is NULL. Give it a value, such as with ifnull.",
           entry + 1);
    }
    map.DropRepeatedKeys();
    map.Pack(batch.result, row);
  }
}

void AppendKey(const Column& column, size_t row, std::string& key) {
  constexpr char kEnd = 0;
  constexpr char kMore = 1;
  if (column.IsNull(row) || !column.type().is_nested()) {
    AppendSortKey(column, row, key);
    return;
  }
  Entries elements(column.type());
  elements.Unpack(column.GetString(row));
  key += kMore;
  for (size_t i = 0; i < elements.size(); ++i) {
    key += kMore;
    AppendKey(elements[0], i, key);
  }
  key += kEnd;
}

void HasElement(const KernelBatch& batch) {
  Entries elements(batch.arguments[0].type());
  Entries given(batch.arguments[1].type());
  Column wanted(elements[0].type());
  std::string wanted_key;
  std::string key;
  for (const uint32_t row : batch.rows) {
    int8_t& found = batch.result.values<int8_t>()[row];
    found = 0;
    given.Clear();
    given.Unpack(batch.arguments[1].GetString(row));
    wanted.Clear();
    if (CastValue(given[0], 0, wanted, wanted.AddRow(), Fit::kExact) != Conversion::kOk) continue;
    wanted_key.clear();
    AppendKey(wanted, 0, wanted_key);
    elements.Clear();
    elements.Unpack(batch.arguments[0].GetString(row));
    for (size_t i = 0; i < elements.size() && found == 0; ++i) {
      key.clear();
      AppendKey(elements[0], i, key);
      found = key == wanted_key ? 1 : 0;
    }
  }
}

void ToArrayKey(const KernelBatch& batch) {
  std::string key;
  for (const uint32_t row : batch.rows) {
    key.clear();
    AppendKey(batch.arguments[0], row, key);
    batch.result.SetString(row, key);
  }
}

template <bool IsStrict>
void FitExactly(const KernelBatch& batch) {
  const Column& values = batch.arguments[0];
  for (const uint32_t row : batch.rows) {
    if (CastValue(values, row, batch.result, row, Fit::kExact) == Conversion::kOk) continue;
    if (IsStrict) {
      Fail(ErrorCode::kOutOfRange, "{}. Cast the values to one type.",
           DescribeNestedFailure(values, row, batch.result.type()));
    }
    batch.result.SetNull(row);
  }
}

}  // namespace

const Kernel kMakeMap{"map", MakeMap};
const Kernel kHasElement{"array_contains", HasElement};
const Kernel kToArrayKey{"value of ", ToArrayKey};
const Kernel kTryFit{"cast", FitExactly<false>};
const Kernel kFitNested{"cast", FitExactly<true>};

}  // namespace thetis::query
