#include "query/kernels/variant_kernels.h"

#include <fmt/format.h>

#include "types/nested_value.h"
#include "types/number.h"
#include "types/store.h"
#include "types/text.h"
#include "variant/json_parser.h"
#include "variant/path.h"
#include "variant/value_text.h"
#include "variant/variant_cast.h"
#include "variant/variant_key.h"

namespace thetis::query {
namespace {

using Kind = VariantView::Kind;

void SetMember(const std::optional<VariantView>& member, Column& out, size_t row,
               std::string& scratch) {
  if (!member || member->kind() == Kind::kNull) {
    out.SetNull(row);
  } else {
    CastLeaf(member->ToLeaf(scratch), out, row);
  }
}

void ExtractPath(const KernelBatch& batch) {
  const std::span<const Column> keys = batch.arguments.subspan(1);
  Path path(keys.size());
  std::string scratch;
  for (const uint32_t row : batch.rows) {
    for (size_t i = 0; i < keys.size(); ++i) path[i] = keys[i].GetString(row);
    SetMember(VariantView(batch.arguments[0].GetString(row)).Seek(path), batch.result, row,
              scratch);
  }
}

void ExtractElement(const KernelBatch& batch) {
  std::string scratch;
  for (const uint32_t row : batch.rows) {
    const VariantView array(batch.arguments[0].GetString(row));
    const auto size = static_cast<int64_t>(array.kind() == Kind::kArray ? array.size() : 0);
    const int64_t position = batch.arguments[1].values<int64_t>()[row];
    const int64_t index = position < 0 ? size + position : position - 1;
    std::optional<VariantView> element;
    if (index >= 0 && index < size) element = array.ValueAt(index);
    SetMember(element, batch.result, row, scratch);
  }
}

template <bool IsStrict>
void ParseJson(const KernelBatch& batch) {
  JsonParser parser;
  for (const uint32_t row : batch.rows) {
    const std::string_view text = batch.arguments[0].GetString(row);
    try {
      batch.result.SetString(row, parser.Parse(text));
    } catch (const JsonError& error) {
      if (IsStrict) {
        Fail(error.code(), "parse_to_variant: {}. Use try_parse_to_variant to get NULL instead.",
             DescribeBadJson(text, error));
      }
      batch.result.SetNull(row);
    }
  }
}

void SetEncoded(const std::optional<std::string_view>& encoded, Column& out, size_t row) {
  if (encoded) {
    out.SetString(row, *encoded);
  } else {
    out.SetNull(row);
  }
}

bool AddValue(const Column& column, size_t row, VariantBuilder& builder);

bool AddNested(const Column& column, size_t row, VariantBuilder& builder) {
  const Type& type = column.type();
  const bool is_array = type.id == TypeId::kArray;
  Entries entries(type);
  entries.Unpack(column.GetString(row));
  is_array ? builder.BeginArray() : builder.BeginObject();
  std::string key;
  for (size_t entry = 0; entry < entries.size(); ++entry) {
    for (size_t field = 0; field < type.fields->size(); ++field) {
      if (type.id == TypeId::kMap && field == 0) {
        key.clear();
        AppendText(entries[field], entry, key);
        builder.Key(key);
        continue;
      }
      if (type.id == TypeId::kStruct) builder.Key((*type.fields)[field].name);
      if (!AddValue(entries[field], entry, builder)) return false;
    }
  }
  is_array ? builder.EndArray() : builder.EndObject();
  return true;
}

bool AddValue(const Column& column, size_t row, VariantBuilder& builder) {
  const Type& type = column.type();
  if (column.IsNull(row)) {
    builder.Add(Leaf{.tag = kNullTag});
  } else if (type.is_nested()) {
    return AddNested(column, row, builder);
  } else if (type.id == TypeId::kBoolean) {
    builder.Add(Leaf{.tag = column.values<int8_t>()[row] != 0 ? kTrueTag : kFalseTag});
  } else if (type.is_integer() && type.id != TypeId::kLargeInt) {
    builder.Add(Leaf{.tag = kIntegerTag, .word = static_cast<int64_t>(LoadUnscaled(column, row))});
  } else {
    std::string text;
    AppendText(column, row, text);
    if (!type.is_numeric()) {
      builder.Add(Leaf{.tag = kStringTag, .bytes = text});
    } else if (NumberDigits::Parse(text)) {
      builder.AddNumber(text);
    } else {
      return false;
    }
  }
  return true;
}

void ToVariant(const KernelBatch& batch) {
  VariantBuilder builder;
  for (const uint32_t row : batch.rows) {
    SetEncoded(EncodeAsVariant(batch.arguments[0], row, builder), batch.result, row);
  }
}

void ToValueKey(const KernelBatch& batch) {
  std::string key;
  for (const uint32_t row : batch.rows) {
    key.clear();
    AppendVariantKey(VariantView(batch.arguments[0].GetString(row)), key);
    batch.result.SetString(row, key);
  }
}

void FromValueKey(const KernelBatch& batch) {
  VariantBuilder builder;
  for (const uint32_t row : batch.rows) {
    batch.result.SetString(row, DecodeVariantKey(batch.arguments[0].GetString(row), builder));
  }
}

std::optional<std::string_view> AsNumber(std::string_view encoded, VariantBuilder& builder) {
  const VariantView value(encoded);
  if (value.kind() == Kind::kNumber) return encoded;
  if (value.kind() != Kind::kBoolean && value.kind() != Kind::kString) return std::nullopt;
  std::string scratch;
  const Leaf leaf = value.ToLeaf(scratch);
  if (leaf.tag != kStringTag) {
    builder.Add(Leaf{.tag = kIntegerTag, .word = leaf.tag == kTrueTag ? 1 : 0});
    return builder.Finish();
  }
  const std::optional<NumberDigits> digits = NumberDigits::Parse(leaf.bytes);
  if (!digits) return std::nullopt;
  // SQL has spellings that JSON lacks, such as +.5.
  builder.AddNumber(fmt::format("{}0.{}{}0e{}", digits->negative ? "-" : "", digits->head,
                                digits->tail, digits->exponent));
  return builder.Finish();
}

void ToVariantNumber(const KernelBatch& batch) {
  VariantBuilder builder;
  for (const uint32_t row : batch.rows) {
    SetEncoded(AsNumber(batch.arguments[0].GetString(row), builder), batch.result, row);
  }
}

}  // namespace

const Kernel kExtractPath{"element_at", ExtractPath};
const Kernel kExtractElement{"element_at", ExtractElement};
const Kernel kParseJson{"parse_to_variant", ParseJson<true>};
const Kernel kTryParseJson{"try_parse_to_variant", ParseJson<false>};
const Kernel kToVariant{"variant of ", ToVariant};
const Kernel kToValueKey{"value of ", ToValueKey};
const Kernel kFromValueKey{"variant of ", FromValueKey};
const Kernel kToVariantNumber{"number in ", ToVariantNumber};

std::optional<std::string_view> EncodeAsVariant(const Column& column, size_t row,
                                                VariantBuilder& builder) {
  builder.Reset();
  if (!AddValue(column, row, builder)) return std::nullopt;
  return builder.Finish();
}

}  // namespace thetis::query
