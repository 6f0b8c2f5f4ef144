#include "query/kernels/json_kernels.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "types/number.h"
#include "variant/json_path.h"
#include "variant/value_text.h"
#include "variant/variant_builder.h"
#include "variant/variant_cast.h"

namespace thetis::query {
namespace {

using Kind = VariantView::Kind;

// Follows the paths of a batch, parsing each only when it differs from that of the row before.
class Finder {
 public:
  explicit Finder(const KernelBatch& batch)
      : documents_(batch.arguments[0]), texts_(batch.arguments.subspan(1)), paths_(texts_.size()) {}

  bool HasMatch(size_t row) {
    const VariantView document(documents_.GetString(row));
    matches_.clear();
    for (size_t i = 0; i < paths_.size(); ++i) {
      const std::string_view text = texts_[i].GetString(row);
      if (!paths_[i] || paths_[i]->text != text) paths_[i].emplace(text, JsonPath(text));
      paths_[i]->path.Match(document, matches_);
    }
    return !matches_.empty();
  }

  // Valid until the next call.
  std::optional<VariantView> Find(size_t row) {
    if (!HasMatch(row)) return std::nullopt;
    if (paths_.size() == 1 && !paths_.front()->path.has_wildcard()) return matches_.front();
    builder_.BeginArray();
    for (const VariantView& match : matches_) builder_.Add(match);
    builder_.EndArray();
    return VariantView(builder_.Finish());
  }

 private:
  struct ParsedPath {
    std::string_view text;
    JsonPath path;
  };

  const Column& documents_;
  std::span<const Column> texts_;
  std::vector<std::optional<ParsedPath>> paths_;
  std::vector<VariantView> matches_;
  VariantBuilder builder_;
};

void Extract(const KernelBatch& batch) {
  const bool keeps_null = batch.arguments[0].type().id == TypeId::kJson;
  Finder finder(batch);
  std::string scratch;
  for (const uint32_t row : batch.rows) {
    batch.CheckCancelled();
    const std::optional<VariantView> value = finder.Find(row);
    const bool is_null = value && value->kind() == Kind::kNull;
    if (!value || (is_null && !keeps_null)) {
      batch.result.SetNull(row);
    } else if (is_null && batch.result.type().is_text()) {
      batch.result.SetString(row, "null");
    } else {
      CastLeaf(value->ToLeaf(scratch), batch.result, row);
    }
  }
}

std::string_view NumberTypeName(const VariantView& number) {
  if (const std::optional<Leaf> leaf = number.ToPlainLeaf()) {
    if (leaf->tag != kIntegerTag) return "double";
    return std::in_range<int32_t>(leaf->word) ? "int" : "bigint";
  }
  const std::string text = number.LongNumberText();
  const bool is_integer = text.find_first_of(".eE") == std::string::npos &&
                          NumberDigits::Parse(text).value().Truncate(0);
  return is_integer ? "largeint" : "double";
}

std::string_view TypeName(const VariantView& value) {
  switch (value.kind()) {
    case Kind::kNull:
      return "null";
    case Kind::kBoolean:
      return "bool";
    case Kind::kNumber:
      return NumberTypeName(value);
    case Kind::kString:
      return "string";
    case Kind::kArray:
      return "array";
    case Kind::kObject:
      return "object";
  }
  std::unreachable();
}

void TypeOf(const KernelBatch& batch) {
  Finder finder(batch);
  for (const uint32_t row : batch.rows) {
    if (const std::optional<VariantView> value = finder.Find(row)) {
      batch.result.SetString(row, TypeName(*value));
    } else {
      batch.result.SetNull(row);
    }
  }
}

void Exists(const KernelBatch& batch) {
  Finder finder(batch);
  for (const uint32_t row : batch.rows) {
    batch.result.values<int8_t>()[row] = finder.HasMatch(row) ? 1 : 0;
  }
}

void Parse(const KernelBatch& batch) {
  for (const uint32_t row : batch.rows) {
    const std::string_view text = batch.arguments[0].GetString(row);
    const Conversion result = SetDocumentFromText(batch.result, row, text);
    if (result == Conversion::kOk) continue;
    Fail(ErrorCode::kBadValue, "{}. Use json_parse_error_to_null to get NULL instead.",
         DescribeBadValue(result, text, batch.result.type()));
  }
}

void Valid(const KernelBatch& batch) {
  Column probe({.id = TypeId::kJson});
  for (const uint32_t row : batch.rows) {
    probe.Clear();
    const Conversion result =
        SetDocumentFromText(probe, probe.AddRow(), batch.arguments[0].GetString(row));
    batch.result.values<int32_t>()[row] = result == Conversion::kOk ? 1 : 0;
  }
}

}  // namespace

const Kernel kJsonExtract{"json_extract", Extract};
const Kernel kJsonType{"json_type", TypeOf};
const Kernel kJsonExists{"json_exists_path", Exists};
const Kernel kJsonParse{"json_parse", Parse};
const Kernel kJsonValid{"json_valid", Valid};

}  // namespace thetis::query
