#include "variant/json_printer.h"

#include <bit>
#include <optional>

#include "types/number.h"

namespace thetis {
namespace {

void AppendPlainLeaf(const Leaf& leaf, std::string& out) {
  if (HasWord(leaf.tag)) {
    const NumberText number = TextOfWord(leaf);
    out += number.view();
  } else if (leaf.tag == kStringTag) {
    AppendJsonString(leaf.bytes, out);
  } else if (leaf.tag == kNullTag) {
    out += "null";
  } else {
    out += leaf.tag == kTrueTag ? "true" : "false";
  }
}

}  // namespace

NumberText TextOfWord(const Leaf& leaf) {
  if (leaf.tag == kDoubleTag) return NumberText(std::bit_cast<double>(leaf.word));
  return {leaf.word, leaf.tag};
}

void AppendJson(const VariantView& value, std::string& out) {
  if (const std::optional<Leaf> leaf = value.ToPlainLeaf()) {
    AppendPlainLeaf(*leaf, out);
    return;
  }
  const VariantView::Kind kind = value.kind();
  if (kind == VariantView::Kind::kNumber) {
    out += value.LongNumberText();
    return;
  }
  const bool is_object = kind == VariantView::Kind::kObject;
  out += is_object ? '{' : '[';
  for (size_t i = 0, size = value.size(); i < size; ++i) {
    if (i > 0) out += ',';
    if (is_object) {
      AppendJsonString(value.KeyAt(i), out);
      out += ':';
    }
    AppendJson(value.ValueAt(i), out);
  }
  out += is_object ? '}' : ']';
}

void AppendVariantText(const VariantView& value, std::string& out) {
  if (value.kind() == VariantView::Kind::kString) {
    out += value.ToPlainLeaf().value().bytes;
  } else {
    AppendJson(value, out);
  }
}

}  // namespace thetis
