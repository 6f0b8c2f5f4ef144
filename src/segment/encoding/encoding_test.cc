#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "base/testing.h"
#include "segment/encoding/bit_packing.h"
#include "segment/encoding/column_page.h"
#include "segment/encoding/integer_codec.h"
#include "segment/encoding/leaf_page.h"
#include "segment/encoding/row_set.h"
#include "segment/encoding/string_codec.h"
#include "types/testing.h"
#include "variant/shredded_documents.h"

namespace thetis {
namespace {

using Integers = std::vector<int64_t>;

constexpr int64_t kMin = std::numeric_limits<int64_t>::min();
constexpr int64_t kMax = std::numeric_limits<int64_t>::max();
constexpr auto kCounts = std::to_array<size_t>({1, 2, 3, 7, 8, 9, 63, 64, 65, 333, 2048});

template <typename Function>
auto Generate(size_t count, Function make) {
  std::vector<decltype(make(size_t{}))> values;
  values.reserve(count);
  for (size_t i = 0; i < count; ++i) values.push_back(make(i));
  return values;
}

int64_t Wrap(uint64_t value) { return static_cast<int64_t>(value); }

class EncodingTest : public testing::Test {
 protected:
  uint64_t Bits(unsigned width) { return width == 0 ? 0 : random_() >> (64 - width); }

  std::string Text(size_t size, unsigned alphabet) {
    std::string text(size, 0);
    for (char& c : text) c = static_cast<char>(random_() % alphabet);
    return text;
  }

  std::mt19937_64 random_{1};
};

// Calls `test` with each instruction set that this processor has as the best one.
template <typename Function>
void OnEveryTarget(Function test) {
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    SCOPED_TRACE(hwy::TargetName(targets & -targets));
    hwy::SetSupportedTargetsForTest(targets);
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

// These check a round trip and return the encoded size.
size_t CheckIntegers(const Integers& values) {
  Bytes bytes;
  EncodeIntegers(values, bytes);
  ByteReader in(bytes.bytes());
  Buffer<int64_t> decoded(values.size());
  DecodeIntegers(in, decoded);
  EXPECT_EQ(Integers(decoded.begin(), decoded.end()), values);
  EXPECT_TRUE(in.empty());
  return bytes.size();
}

size_t CheckStrings(const std::vector<std::string>& values) {
  Bytes bytes;
  EncodeStrings(std::vector<std::string_view>(values.begin(), values.end()), bytes);
  ByteReader in(bytes.bytes());
  Arena arena;
  std::vector<std::string_view> decoded(values.size());
  DecodeStrings(in, arena, decoded);
  EXPECT_TRUE(std::ranges::equal(decoded, values));
  EXPECT_TRUE(in.empty());
  for (size_t first = 1; first < std::min<size_t>(values.size(), 4); ++first) {
    in = ByteReader(bytes.bytes());
    decoded.assign(std::max<size_t>((values.size() - first) / first, 1), {});
    DecodeSomeStrings(in, values.size(), first, arena, decoded);
    EXPECT_TRUE(std::ranges::equal(decoded, std::span(values).subspan(first, decoded.size())));
    EXPECT_TRUE(in.empty());
  }
  return bytes.size();
}

// Decodes twice into one column, so that a page which overwrites its neighbour shows.
template <typename T>
size_t CheckPage(const Type& type, const std::vector<T>& values) {
  Column column = test::MakeColumn(type, values.size());
  std::ranges::copy(values, column.values<T>().begin());
  Bytes bytes;
  EncodeColumnPage(column, bytes);
  Column decoded(type);
  for (int copy = 0; copy < 2; ++copy) {
    ByteReader in(bytes.bytes());
    DecodeColumnPage(in, values.size(), decoded);
    EXPECT_TRUE(in.empty());
  }
  const std::string bits(column.data(), values.size() * sizeof(T));
  EXPECT_TRUE(std::string_view(decoded.data(), decoded.size() * sizeof(T)) == bits + bits)
      << values.size() << " of " << type.ToString();
  return bytes.size();
}

TEST_F(EncodingTest, EveryTargetUnpacksEveryWidth) {
  OnEveryTarget([&] {
    for (unsigned width = 0; width <= 64; ++width) {
      for (const size_t count : kCounts) {
        const uint64_t base = random_();
        const Integers values = Generate(count, [&](size_t) { return Wrap(base + Bits(width)); });
        Bytes packed(0);
        PackBits(values, Wrap(base), width, packed);
        ASSERT_EQ(packed.size(), PackedBytes(count, width));
        Buffer<int64_t> unpacked(count);
        UnpackBits(packed.data(), Wrap(base), width, unpacked);
        ASSERT_EQ(Integers(unpacked.begin(), unpacked.end()), values) << "width " << width;
      }
    }
  });
}

TEST_F(EncodingTest, EveryTargetMeasuresIntegers) {
  OnEveryTarget([&] {
    for (size_t count = 2; count < 200; ++count) {
      const Integers values = Generate(count, [&](size_t) { return Wrap(Bits(count % 61)) - 3; });
      const Integers steps =
          Generate(count - 1, [&](size_t i) { return values[i + 1] - values[i]; });
      const IntegerStats stats = MeasureIntegers(values);
      ASSERT_EQ(stats.min, std::ranges::min(values));
      ASSERT_EQ(stats.max, std::ranges::max(values));
      ASSERT_EQ(stats.min_step, std::ranges::min(steps));
      ASSERT_EQ(stats.max_step, std::ranges::max(steps));
      ASSERT_EQ(stats.runs, count - std::ranges::count(steps, 0));
    }
  });
}

TEST_F(EncodingTest, IntegersOfEveryShapeAndWidthRoundTrip) {
  CheckIntegers({});
  for (unsigned width = 0; width <= 64 && !HasFailure(); ++width) {
    SCOPED_TRACE(width);
    for (const size_t count : kCounts) {
      uint64_t last = random_();
      const Integers few = Generate(5, [&](size_t) { return Wrap(Bits(width)); });
      CheckIntegers(Generate(count, [&](size_t) { return Wrap(last + Bits(width)); }));
      CheckIntegers(Generate(count, [&](size_t) { return Wrap(last += Bits(width)); }));
      CheckIntegers(Generate(count, [&](size_t) { return Wrap(last -= Bits(width) * 1000); }));
      CheckIntegers(Generate(count, [&](size_t) { return few[Bits(2)]; }));
      CheckIntegers(Generate(count, [&](size_t i) { return few[i / 40 % few.size()]; }));
      CheckIntegers(Generate(count, [&](size_t) { return Wrap(Bits(width)) / 1000 * 1000; }));
    }
  }
}

TEST_F(EncodingTest, ExtremeIntegersRoundTrip) {
  const Integers extremes = {
      kMin, kMax, 0, -1, 1, kMin + 1, kMin / 1000 * 1000, kMax / 1000 * 1000};
  for (const size_t count : kCounts) {
    CheckIntegers(Generate(count, [&](size_t) { return extremes[Bits(3)]; }));
    for (const int64_t first : extremes) {
      for (const int64_t second : extremes) {
        CheckIntegers(Generate(count, [&](size_t i) { return i % 2 == 0 ? first : second; }));
      }
    }
  }
}

TEST_F(EncodingTest, RegularIntegersTakeLittleRoom) {
  EXPECT_LT(CheckIntegers(Integers(2048, kMax)), 16);
  EXPECT_LT(CheckIntegers(Generate(2048, [](size_t i) { return Wrap(i * 7919); })), 16);
  EXPECT_LT(CheckIntegers(Generate(2048, [](size_t i) { return Wrap((i / 512) << 50); })), 64);
  EXPECT_LT(CheckIntegers(Generate(2048, [&](size_t) { return Wrap(Bits(2) << 60); })), 600);
  EXPECT_LT(CheckIntegers(Generate(2048, [&](size_t) { return Wrap(Bits(16) * 1000000); })), 4200);
}

TEST_F(EncodingTest, IntegerColumnsRoundTrip) {
  const auto check = [&]<typename T>(const Type& type, T /*tag*/) {
    for (const size_t count : kCounts) {
      CheckPage(type, Generate(count, [&](size_t) {
                  return static_cast<T>((UInt128{random_()} << 64) | random_());
                }));
      CheckPage(type, Generate(count, [&](size_t) { return static_cast<T>(Wrap(Bits(3)) - 4); }));
      CheckPage(type, Generate(count, [&](size_t) {
                  return static_cast<T>((UInt128{1} << (random_() % (8 * sizeof(T)))) - Bits(1));
                }));
    }
  };
  check(test::kTinyInt, int8_t{});
  check(test::kSmallInt, int16_t{});
  check(test::kInt, int32_t{});
  check(test::kBigInt, int64_t{});
  check(test::kLargeInt, Int128{});
}

TEST_F(EncodingTest, FloatsKeepEveryBit) {
  const auto check = [&]<typename T>(const Type& type, std::numeric_limits<T> limits) {
    const std::vector<T> odd = {-0.0,           limits.quiet_NaN(),  -limits.quiet_NaN(),
                                limits.max(),   limits.infinity(),   -limits.infinity(),
                                limits.min(),   limits.denorm_min(), 0x1p52,
                                limits.lowest()};
    for (const size_t count : kCounts) {
      for (int scale = 0; scale <= 12; ++scale) {
        std::vector<T> values = Generate(count, [&](size_t) {
          return static_cast<T>(static_cast<double>(Wrap(Bits(20)) - 999) / std::pow(10, scale));
        });
        CheckPage(type, values);
        values[random_() % count] = odd[scale % odd.size()];
        CheckPage(type, values);
      }
    }
  };
  check(test::kFloat, std::numeric_limits<float>());
  check(test::kDouble, std::numeric_limits<double>());
  const auto prices = Generate(2048, [&](size_t) { return static_cast<double>(Bits(16)) / 100; });
  EXPECT_LT(CheckPage(test::kDouble, prices), 4200);
}

TEST_F(EncodingTest, StringsRoundTrip) {
  CheckStrings({});
  CheckStrings({"", Text(300'000, 256), Text(300'000, 2)});
  for (const size_t count : kCounts) {
    for (const size_t longest : {0, 1, 13, 100}) {
      for (const unsigned alphabet : {2, 256}) {
        const auto pool =
            Generate(count, [&](size_t) { return Text(random_() % (longest + 1), alphabet); });
        CheckStrings(pool);
        CheckStrings(Generate(count, [&](size_t) { return pool[random_() % ((count + 3) / 4)]; }));
        CheckStrings(Generate(count, [&](size_t i) { return pool[i / 2]; }));
      }
    }
  }
  EXPECT_LT(CheckStrings(std::vector<std::string>(2048, Text(100, 256))), 128);
}

TEST_F(EncodingTest, HexadecimalIdsTakeHalfAByteADigit) {
  const auto id_like = [&](std::string pattern) {
    for (char& c : pattern) {
      if (c == '#') c = "0123456789abcdef"[random_() % 16];
    }
    return pattern;
  };
  for (const std::string& pattern :
       {std::string("########-####-4###-####-############"), std::string(33, '#'),
        "trace\xC3\xA9" + std::string(20, '/') + "#######" + std::string(17, '.'),
        std::string(128, '#')}) {
    for (const size_t count : kCounts) {
      auto ids = Generate(count, [&](size_t) { return id_like(pattern); });
      const size_t size = CheckStrings(ids);
      if (count > 100) {
        EXPECT_LE(size, (count * std::ranges::count(pattern, '#') / 2) + pattern.size() + 8);
      }
      for (const char stranger : {'g', 'A', '\xFF'}) {
        ids[random_() % count][random_() % pattern.size()] = stranger;
        CheckStrings(ids);
      }
    }
  }
}

TEST_F(EncodingTest, LeavesRoundTripInAnyMixOfTags) {
  const std::vector<LeafTag> all = {kIntegerTag, 2,        kMaxScaleTag, kDoubleTag, kNullTag,
                                    kFalseTag,   kTrueTag, kStringTag,   kEncodedTag};
  LeafPage page;
  for (int round = 0; round < 500; ++round) {
    const auto mix = Generate(1 + Bits(2), [&](size_t) { return all[random_() % all.size()]; });
    const size_t count = kCounts[round % kCounts.size()];
    const auto tags = Generate(count, [&](size_t) { return mix[random_() % mix.size()]; });
    Arena arena;
    const Integers words = Generate(count, [&](size_t i) {
      const int64_t word = HasWord(tags[i]) ? Wrap(random_()) : 0;
      return PackLeaf({.tag = tags[i], .word = word, .bytes = Text(3, 9)}, arena);
    });
    Bytes bytes;
    EncodeLeafPage({.tags = tags, .words = words}, bytes);
    ByteReader in(bytes.bytes());
    page.Decode(in, count);
    ASSERT_TRUE(in.empty());
    for (size_t i = 0; i < count; ++i) {
      ASSERT_EQ(page[i].tag, tags[i]);
      ASSERT_TRUE(HasBytes(tags[i]) ? page[i].bytes == UnpackBytes(words[i])
                                    : page[i].word == words[i]);
    }
  }
}

// Checks the whole set and some stretches of it.
void CheckRowSet(const std::vector<StripeRow>& rows, size_t stripe_rows, std::mt19937_64& random,
                 bool repeats = false) {
  const RowSet set =
      repeats ? RowSet::WithRepeats(rows.size(), stripe_rows) : RowSet(rows.size(), stripe_rows);
  Bytes bytes(0);
  set.Encode(rows, bytes);
  ASSERT_EQ(bytes.size(), set.size_bytes());
  // In a file, other bytes follow.
  std::fill_n(bytes.end(), kBufferPadding, static_cast<char>(random()));
  Buffer<StripeRow> decoded;
  for (int round = 0; round < 8; ++round) {
    const size_t begin = round == 0 ? 0 : random() % stripe_rows;
    const size_t end = round < 2 ? stripe_rows : begin + 1 + (random() % (stripe_rows - begin));
    const auto first = std::ranges::lower_bound(rows, begin);
    ASSERT_EQ(set.Decode(bytes.data(), begin, end, decoded), first - rows.begin());
    ASSERT_EQ(std::vector(decoded.begin(), decoded.end()),
              std::vector(first, std::ranges::lower_bound(rows, end)))
        << rows.size() << " of " << stripe_rows << ", from " << begin << " to " << end;
  }
}

TEST_F(EncodingTest, RowSetsOfEveryDensityRoundTrip) {
  for (const size_t stripe_rows : {1, 2, 3, 4, 5, 8, 63, 64, 65, 129, 1000, 4096, 65535, 65536}) {
    const RowList all = RowRange(0, stripe_rows);
    std::vector<StripeRow> shuffled(all.begin(), all.end());
    std::ranges::shuffle(shuffled, random_);
    std::vector<size_t> counts = {stripe_rows / 4, (stripe_rows / 4) + 1, stripe_rows - 1,
                                  stripe_rows};
    for (size_t count = 0; count < stripe_rows; count += 1 + (count / 3)) counts.push_back(count);
    for (const size_t count : counts) {
      std::vector<StripeRow> rows(shuffled.data(), shuffled.data() + count);
      std::ranges::sort(rows);
      CheckRowSet(rows, stripe_rows, random_);
      CheckRowSet({all.data(), all.data() + count}, stripe_rows, random_);
      CheckRowSet({all.data() + stripe_rows - count, all.data() + stripe_rows}, stripe_rows,
                  random_);
      if (HasFailure()) return;
    }
  }
}

TEST_F(EncodingTest, RowSetsWithRepeatsRoundTrip) {
  for (const size_t stripe_rows : {1, 2, 3, 63, 64, 65, 1000, 65536}) {
    for (size_t count = 0; count < (5 * stripe_rows) + 200; count += 1 + count) {
      auto rows =
          Generate(count, [&](size_t) { return static_cast<StripeRow>(random_() % stripe_rows); });
      std::ranges::sort(rows);
      CheckRowSet(rows, stripe_rows, random_, true);
      CheckRowSet(std::vector<StripeRow>(count, stripe_rows - 1), stripe_rows, random_, true);
      if (HasFailure()) return;
    }
  }
}

TEST_F(EncodingTest, InputThatEndsEarlyIsCorruption) {
  const auto pool = Generate(20, [&](size_t) { return Text(30, 3); });
  const auto values =
      Generate(100, [&](size_t) { return std::string_view(pool[random_() % pool.size()]); });
  Bytes bytes;
  EncodeStrings(values, bytes);
  for (size_t size = 0; size < bytes.size(); ++size) {
    const auto decode = [&] {
      ByteReader in(bytes.bytes().substr(0, size));
      Arena arena;
      std::vector<std::string_view> decoded(values.size());
      DecodeStrings(in, arena, decoded);
    };
    ASSERT_THAT(decode, FailsWith(ErrorCode::kCorruption)) << size;
  }
}

}  // namespace
}  // namespace thetis
