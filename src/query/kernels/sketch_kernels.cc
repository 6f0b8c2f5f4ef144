#include "query/kernels/sketch_kernels.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>

#include "base/hash.h"
#include "query/kernels/murmur.h"
#include "query/kernels/text_kernels.h"
#include "query/sql_types.h"
#include "types/bitmap.h"
#include "types/cast.h"
#include "types/hll.h"

namespace thetis::query {
namespace {

constexpr Int128 kValueEnd = Int128{UINT64_MAX} + 1;

bool IsValue(Int128 number) { return number >= 0 && number < kValueEnd; }

[[noreturn]] void FailAsNoValue(std::string_view text) {
  Fail(ErrorCode::kBadValue,
       "\"{}\" cannot go into a BITMAP, which holds whole numbers from 0 to {}. Filter it out, or "
       "use bitmap_hash64.",
       Excerpt(text), UINT64_MAX);
}

// Parses the rows of an argument. A constant, or a row that a join repeats, is parsed once.
class BitmapReader {
 public:
  BitmapReader(const KernelBatch& batch, size_t argument)
      : batch_(batch), column_(batch.arguments[argument]) {}

  // Valid until the next call.
  const Bitmap& operator[](uint32_t row) {
    const std::string_view bytes = column_.GetString(row);
    if (bytes.data() != parsed_) {
      batch_.CheckCancelled();
      bitmap_ = Bitmap::Parse(bytes);
      parsed_ = bytes.data();
    }
    return bitmap_;
  }

 private:
  const KernelBatch& batch_;
  const Column& column_;
  const char* parsed_ = nullptr;
  Bitmap bitmap_;
};

// Sets each row to the Bitmap or Hll that `make` gives for it, or to NULL if it gives nothing.
void SetSketches(const KernelBatch& batch, const auto& make) {
  std::string bytes;
  for (const uint32_t row : batch.rows) {
    batch.CheckCancelled();
    if (std::optional sketch{make(row)}) {
      sketch->Serialize(bytes);
      batch.result.SetString(row, bytes);
    } else {
      batch.result.SetNull(row);
    }
  }
}

Int128 NumberAt(const KernelBatch& batch, size_t argument, uint32_t row) {
  return batch.arguments[argument].values<Int128>()[row];
}

void ToBitmap(const KernelBatch& batch) {
  const Column& input = batch.arguments[0];
  const bool is_big_int = input.type() == kBigInt;
  Column converted(kLargeInt);
  converted.AddRow();
  Int128& number = converted.values<Int128>()[0];
  SetSketches(batch, [&](uint32_t row) {
    if (is_big_int) number = input.values<int64_t>()[row];
    const bool is_whole =
        is_big_int || CastValue(input, row, converted, 0, Fit::kExact) == Conversion::kOk;
    if (!is_whole || !IsValue(number)) {
      std::string text;
      AppendText(input, row, text);
      FailAsNoValue(text);
    }
    return Bitmap(static_cast<uint64_t>(number));
  });
}

void BitsToBitmap(const KernelBatch& batch) {
  const auto bits = batch.arguments[0].values<uint64_t>();
  SetSketches(batch, [&](uint32_t row) { return Bitmap(bits[row]); });
}

template <auto HashFunction>
void HashToBitmap(const KernelBatch& batch) {
  SetSketches(
      batch, [&](uint32_t row) { return Bitmap(HashFunction(batch.arguments[0].GetString(row))); });
}

void FromString(const KernelBatch& batch) {
  SetSketches(batch, [&](uint32_t row) {
    const std::string_view list = absl::StripAsciiWhitespace(batch.arguments[0].GetString(row));
    Bitmap bitmap;
    if (list.empty()) return bitmap;
    for (const std::string_view item : absl::StrSplit(list, ',')) {
      uint64_t value = 0;
      if (!absl::SimpleAtoi(item, &value)) FailAsNoValue(item);
      bitmap.Add(value);
    }
    return bitmap;
  });
}

void FromBase64(const KernelBatch& batch) {
  std::string bytes;
  SetSketches(batch, [&](uint32_t row) {
    const std::string_view text = batch.arguments[0].GetString(row);
    std::optional<Bitmap> bitmap;
    if (absl::Base64Unescape(text, &bytes)) bitmap = Bitmap::ParseUntrusted(bytes);
    if (!bitmap) {
      Fail(ErrorCode::kBadValue,
           "\"{}\" is not a BITMAP in Base64. Give what bitmap_to_base64 returns, here or in a "
           "Doris whose bitmap_serialize_version is 1.",
           Excerpt(text));
    }
    return bitmap;
  });
}

void ToString(const KernelBatch& batch) {
  BitmapReader bitmaps(batch, 0);
  std::string text;
  for (const uint32_t row : batch.rows) {
    // A few bytes may stand for billions of values.
    CheckTextSize(kBitmapToString.name, UInt128{bitmaps[row].size()} * 2);
    text.clear();
    for (const uint64_t value : bitmaps[row].Values()) {
      absl::StrAppend(&text, text.empty() ? "" : ",", value);
      CheckTextSize(kBitmapToString.name, text.size());
    }
    batch.result.SetString(row, text);
  }
}

void ToBase64(const KernelBatch& batch) {
  for (const uint32_t row : batch.rows) {
    batch.result.SetString(row, absl::Base64Escape(batch.arguments[0].GetString(row)));
  }
}

void Count(const KernelBatch& batch) {
  BitmapReader bitmaps(batch, 0);
  for (const uint32_t row : batch.rows) batch.result.values<uint64_t>()[row] = bitmaps[row].size();
}

template <bool IsMax>
void Extreme(const KernelBatch& batch) {
  BitmapReader bitmaps(batch, 0);
  for (const uint32_t row : batch.rows) {
    const uint64_t size = bitmaps[row].size();
    if (size == 0) {
      batch.result.SetNull(row);
      continue;
    }
    const uint64_t value = bitmaps[row].At(IsMax ? size - 1 : 0);
    if (value > INT64_MAX) {
      Fail(ErrorCode::kOutOfRange,
           "The value {} of a BITMAP is out of range for BIGINT. Read it with sub_bitmap and "
           "bitmap_to_string.",
           value);
    }
    batch.result.values<uint64_t>()[row] = value;
  }
}

template <bool (Bitmap::*Holds)(const Bitmap&) const>
void Relate(const KernelBatch& batch) {
  BitmapReader left(batch, 0);
  BitmapReader right(batch, 1);
  for (const uint32_t row : batch.rows) {
    batch.result.values<bool>()[row] = (left[row].*Holds)(right[row]);
  }
}

template <SetOperation Operation>
void Combine(const KernelBatch& batch) {
  std::vector<BitmapReader> others;
  for (size_t i = 1; i < batch.arguments.size(); ++i) others.emplace_back(batch, i);
  SetSketches(batch, [&](uint32_t row) {
    Bitmap bitmap = Bitmap::Parse(batch.arguments[0].GetString(row));
    for (BitmapReader& other : others) bitmap.Apply(Operation, other[row]);
    return bitmap;
  });
}

void Contains(const KernelBatch& batch) {
  BitmapReader bitmaps(batch, 0);
  for (const uint32_t row : batch.rows) {
    const Int128 number = NumberAt(batch, 1, row);
    batch.result.values<bool>()[row] =
        IsValue(number) && bitmaps[row].contains(static_cast<uint64_t>(number));
  }
}

void Remove(const KernelBatch& batch) {
  SetSketches(batch, [&](uint32_t row) {
    Bitmap bitmap = Bitmap::Parse(batch.arguments[0].GetString(row));
    const Int128 number = NumberAt(batch, 1, row);
    if (IsValue(number)) bitmap.Remove(static_cast<uint64_t>(number));
    return bitmap;
  });
}

// None of the numbers that these two take is negative.
uint64_t RankOf(const Bitmap& bitmap, Int128 number) {
  return IsValue(number) ? bitmap.RankOf(static_cast<uint64_t>(number)) : bitmap.size();
}

Bitmap Take(const Bitmap& bitmap, uint64_t first, Int128 limit) {
  return bitmap.Slice(first, first + static_cast<uint64_t>(std::min<Int128>(limit, INT64_MAX)));
}

std::optional<Bitmap> SubsetInRange(const Bitmap& bitmap, Int128 start, Int128 end) {
  if (start < 0 || start >= end) return std::nullopt;
  return bitmap.Slice(RankOf(bitmap, start), RankOf(bitmap, end));
}

std::optional<Bitmap> SubsetLimit(const Bitmap& bitmap, Int128 start, Int128 limit) {
  if (start < 0 || limit < 0) return std::nullopt;
  return Take(bitmap, RankOf(bitmap, start), limit);
}

std::optional<Bitmap> SubBitmap(const Bitmap& bitmap, Int128 position, Int128 limit) {
  const Int128 size = bitmap.size();
  if (position < 0) position += size;
  if (position < 0 || position >= size || limit <= 0) return std::nullopt;
  return Take(bitmap, static_cast<uint64_t>(position), limit);
}

template <auto Choose>
void Subset(const KernelBatch& batch) {
  BitmapReader bitmaps(batch, 0);
  SetSketches(batch, [&](uint32_t row) {
    return Choose(bitmaps[row], NumberAt(batch, 1, row), NumberAt(batch, 2, row));
  });
}

void HllHash(const KernelBatch& batch) {
  const Column& input = batch.arguments[0];
  const size_t width = WidthOf(input.physical());
  SetSketches(batch, [&](uint32_t row) {
    if (input.physical() == PhysicalType::kString) return Hll(Hash(input.GetString(row)));
    if (input.physical() != PhysicalType::kDouble) {
      return Hll(Hash({input.data() + (row * width), width}));
    }
    // There are two zeros and many NaNs.
    double number = input.values<double>()[row] + 0.0;
    if (std::isnan(number)) number = std::numeric_limits<double>::quiet_NaN();
    return Hll(Hash({reinterpret_cast<const char*>(&number), width}));
  });
}

void HllCardinality(const KernelBatch& batch) {
  for (const uint32_t row : batch.rows) {
    batch.result.values<uint64_t>()[row] = Hll::Parse(batch.arguments[0].GetString(row)).Estimate();
  }
}

}  // namespace

const Kernel kToBitmap{"to_bitmap", ToBitmap};
const Kernel kBitsToBitmap{"to_bitmap", BitsToBitmap};
const Kernel kBitmapHash{"bitmap_hash", HashToBitmap<DorisMurmur32>};
const Kernel kBitmapHash64{"bitmap_hash64", HashToBitmap<DorisMurmur64>};
const Kernel kBitmapFromString{"bitmap_from_string", FromString};
const Kernel kBitmapFromBase64{"bitmap_from_base64", FromBase64};
const Kernel kBitmapToString{"bitmap_to_string", ToString};
const Kernel kBitmapToBase64{"bitmap_to_base64", ToBase64};
const Kernel kBitmapCount{"bitmap_count", Count};
const Kernel kBitmapMin{"bitmap_min", Extreme<false>};
const Kernel kBitmapMax{"bitmap_max", Extreme<true>};
const Kernel kBitmapHasAny{"bitmap_has_any", Relate<&Bitmap::Intersects>};
const Kernel kBitmapHasAll{"bitmap_has_all", Relate<&Bitmap::Includes>};
const Kernel kBitmapOr{"bitmap_or", Combine<SetOperation::kUnion>};
const Kernel kBitmapAnd{"bitmap_and", Combine<SetOperation::kIntersection>};
const Kernel kBitmapAndNot{"bitmap_and_not", Combine<SetOperation::kDifference>};
const Kernel kBitmapXor{"bitmap_xor", Combine<SetOperation::kSymmetricDifference>};
const Kernel kBitmapContains{"bitmap_contains", Contains};
const Kernel kBitmapRemove{"bitmap_remove", Remove};
const Kernel kBitmapSubsetInRange{"bitmap_subset_in_range", Subset<SubsetInRange>};
const Kernel kBitmapSubsetLimit{"bitmap_subset_limit", Subset<SubsetLimit>};
const Kernel kSubBitmap{"sub_bitmap", Subset<SubBitmap>};
const Kernel kHllHash{"hll_hash", HllHash};
const Kernel kHllCardinality{"hll_cardinality", HllCardinality};

}  // namespace thetis::query
