#include "types/nested_builder.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <optional>
#include <utility>

#include "base/error.h"

namespace thetis {
namespace {

std::string NameOfField(const Type& type, size_t entry, size_t field) {
  if (type.id == TypeId::kArray) return fmt::format("element {}", entry + 1);
  if (type.id == TypeId::kStruct) return fmt::format("field `{}`", (*type.fields)[field].name);
  return fmt::format("{} {}", field == 0 ? "key" : "value", entry + 1);
}

}  // namespace

std::string NestedFault::Describe(std::string_view text, const Type& type) const {
  return fmt::format("{} is not a valid {}: {}{}", Excerpt(text),
                     Excerpt(absl::AsciiStrToUpper(type.ToString())),
                     place.empty() ? "" : fmt::format("at {}, ", place), cause);
}

Conversion NestedBuilder::Settle(size_t field, Conversion result) {
  if (result == Conversion::kOk) return result;
  const size_t entry = entries_.size() - 1;
  if (fit_ == Fit::kCast) {
    entries_[field].SetNull(entry);
    return Conversion::kOk;
  }
  if (fault_ != nullptr) {
    fault_->place.insert(0, NameOfField(type_, entry, field) + (fault_->place.empty() ? "" : ", "));
  }
  return result;
}

Conversion NestedBuilder::Refuse(std::string cause) const {
  if (fault_ != nullptr) fault_->cause = std::move(cause);
  return Conversion::kMalformed;
}

Conversion NestedBuilder::Finish(Column& out, size_t row) {
  if (type_.id == TypeId::kMap) {
    const Column& keys = entries_[0];
    for (size_t entry = 0; entry < keys.size(); ++entry) {
      if (keys.IsNull(entry)) return Refuse(fmt::format("key {} is NULL", entry + 1));
    }
    if (fit_ == Fit::kCast) {
      entries_.DropRepeatedKeys();
    } else if (const std::optional<size_t> entry = entries_.FindRepeatedKey()) {
      std::string key;
      AppendText(keys, *entry, key);
      return Refuse(fmt::format("the key \"{}\" comes twice", Excerpt(key)));
    }
  }
  entries_.Pack(out, row);
  return Conversion::kOk;
}

}  // namespace thetis
