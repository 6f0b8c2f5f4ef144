#include "types/nested_value.h"

#include <algorithm>
#include <compare>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <type_traits>
#include <utility>

#include "base/error.h"
#include "base/unaligned.h"

namespace thetis {
namespace {

constexpr size_t kMaxValueBytes = size_t{1} << 30;
constexpr size_t kMaxSpares = 16;
constexpr size_t kMaxSpareBytes = size_t{128} << 10;
// In place of a count of one byte, says that one of four bytes follows.
constexpr uint8_t kLongCount = 0xFF;

struct Spare {
  Type type;
  std::vector<Column> fields;
};

// The columns of this thread's last few Entries, oldest first.
std::vector<Spare>& Spares() {
  thread_local std::vector<Spare> spares;
  return spares;
}

void PutCount(size_t count, Bytes& out) {
  out.push_back(static_cast<char>(std::min<size_t>(count, kLongCount)));
  if (count < kLongCount) return;
  const auto word = static_cast<uint32_t>(count);
  std::memcpy(out.extend(sizeof(word)), &word, sizeof(word));
}

[[noreturn]] void FailDamagedValue() {
  Fail(ErrorCode::kCorruption, "A stored ARRAY, MAP or STRUCT is damaged.");
}

std::string_view Take(std::string_view& rest, size_t size) {
  if (size > rest.size()) FailDamagedValue();
  const std::string_view taken = rest.substr(0, size);
  rest.remove_prefix(size);
  return taken;
}

size_t TakeCount(std::string_view& rest) {
  const auto count = static_cast<uint8_t>(Take(rest, 1).front());
  return count < kLongCount ? count : LoadFixed<uint32_t>(Take(rest, sizeof(uint32_t)).data());
}

size_t BitmapBytes(size_t bits) { return (bits + 7) / 8; }

// The rows, in order, whose key comes again in a later row.
std::vector<uint32_t> FindReplacedKeys(const Column& keys) {
  std::vector<uint32_t> replaced;
  if (keys.size() < 2) return replaced;
  thread_local Buffer<uint32_t> order;
  order.resize(keys.size());
  std::ranges::iota(order, 0);
  VisitPhysical(keys.physical(), [&]<typename T>(std::type_identity<T>) {
    const auto compare = [values = keys.values<T>()](uint32_t left, uint32_t right) {
      if constexpr (std::is_same_v<T, StringRef>) {
        return values[left].view() <=> values[right].view();
      } else {
        return std::weak_order(values[left], values[right]);
      }
    };
    std::ranges::sort(order, [&](uint32_t left, uint32_t right) {
      const auto sign = compare(left, right);
      return std::is_neq(sign) ? std::is_lt(sign) : left < right;
    });
    for (size_t i = 1; i < order.size(); ++i) {
      if (std::is_eq(compare(order[i - 1], order[i]))) replaced.push_back(order[i - 1]);
    }
  });
  std::ranges::sort(replaced);
  return replaced;
}

}  // namespace

Entries::Entries(const Type& nested) : type_(nested) {
  std::vector<Spare>& spares = Spares();
  const auto spare = std::ranges::find_if(
      spares, [&](const Spare& candidate) { return candidate.type.fields == nested.fields; });
  if (spare != spares.end()) {
    fields_ = std::move(spare->fields);
    spares.erase(spare);
    return;
  }
  spares.reserve(kMaxSpares);
  fields_.reserve(nested.fields->size());
  for (const TypeField& field : *nested.fields) fields_.emplace_back(field.type);
}

Entries::~Entries() {
  size_t bytes = 0;
  for (const Column& field : fields_) bytes += field.memory_bytes();
  if (bytes > kMaxSpareBytes) return;
  Clear();
  std::vector<Spare>& spares = Spares();
  if (spares.size() == kMaxSpares) spares.erase(spares.begin());
  spares.emplace_back(std::move(type_), std::move(fields_));
}

size_t Entries::Add() {
  for (Column& field : fields_) field.AddRow();
  return size() - 1;
}

void Entries::Clear() {
  for (Column& field : fields_) field.Clear();
}

size_t Entries::Unpack(std::string_view value) {
  const size_t count = TakeCount(value);
  if (type_.id == TypeId::kStruct && count != 1) FailDamagedValue();
  const std::string_view nulls = Take(value, BitmapBytes(count * fields_.size()));
  const size_t first = size();
  size_t bit = 0;
  for (Column& field : fields_) {
    field.Resize(first + count);
    const size_t width = WidthOf(field.physical());
    for (size_t row = first; row < first + count; ++row, ++bit) {
      if (((static_cast<uint8_t>(nulls[bit / 8]) >> (bit % 8)) & 1U) != 0) {
        field.SetNull(row);
      } else if (field.physical() == PhysicalType::kString) {
        field.values<StringRef>()[row] = StringRef(Take(value, TakeCount(value)));
      } else {
        Take(value, width).copy(field.data() + (row * width), width);
      }
    }
  }
  if (!value.empty()) FailDamagedValue();
  return count;
}

void Entries::Pack(size_t first, size_t count, Column& out, size_t row) const {
  thread_local Bytes bytes;
  bytes.clear();
  PutCount(count, bytes);
  size_t bit = bytes.size() * 8;
  const size_t bitmap_bytes = BitmapBytes(count * fields_.size());
  std::memset(bytes.extend(bitmap_bytes), 0, bitmap_bytes);
  for (const Column& field : fields_) {
    const size_t width = WidthOf(field.physical());
    for (size_t entry = first; entry < first + count; ++entry, ++bit) {
      if (field.IsNull(entry)) {
        bytes[bit / 8] = static_cast<char>(bytes[bit / 8] | (1U << (bit % 8)));
      } else if (field.physical() == PhysicalType::kString) {
        PutCount(field.GetString(entry).size(), bytes);
        bytes.append(field.GetString(entry));
      } else {
        bytes.append({field.data() + (entry * width), width});
      }
      if (bytes.size() > kMaxValueBytes) {
        bytes = Bytes();
        Fail(ErrorCode::kLimitExceeded, "An ARRAY, MAP or STRUCT must be smaller than 1 GiB.");
      }
    }
  }
  out.SetString(row, bytes.bytes());
  if (bytes.size() > kMaxSpareBytes) bytes = Bytes();
}

std::optional<size_t> Entries::FindRepeatedKey() const {
  const std::vector<uint32_t> replaced = FindReplacedKeys(fields_.front());
  return replaced.empty() ? std::nullopt : std::optional<size_t>(replaced.front());
}

void Entries::DropRepeatedKeys() {
  const std::vector<uint32_t> replaced = FindReplacedKeys(fields_.front());
  if (replaced.empty()) return;
  std::vector<uint32_t> kept;
  for (uint32_t row = 0; row < size(); ++row) {
    if (!std::ranges::binary_search(replaced, row)) kept.push_back(row);
  }
  for (Column& field : fields_) field.Keep(kept);
}

}  // namespace thetis
