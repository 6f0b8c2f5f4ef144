#include "load/plain_values.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "base/buffer.h"
#include "types/store.h"
#include "types/text.h"

namespace thetis {
namespace {

// Checks `read` against SetFromText on `sample` and on texts that are a few edits away from it.
void ExpectAgreement(const Type& type, std::string_view sample, const auto& read) {
  constexpr std::string_view kBytes = "0123456789000999-+.: /Te\x80\xFF";
  std::mt19937 random(1);
  Column column(type);
  column.AddRow();
  for (int round = 0; round < 20'000; ++round) {
    std::string edited(sample);
    for (int edits = round % 4; edits > 0; --edits) {
      const size_t place = random() % (edited.size() + 1);
      const size_t removed = random() % 3;
      const size_t added = random() % 3;
      edited.replace(place, removed, added, kBytes[random() % kBytes.size()]);
    }
    // Digits follow the text, and must not count.
    Bytes padded;
    padded.assign(edited.size() + kBufferPadding, '7');
    edited.copy(padded.data(), edited.size());
    const auto value = read(padded.bytes().substr(0, edited.size()));
    ASSERT_TRUE(value || edited != sample);
    if (!value) continue;
    ASSERT_EQ(SetFromText(column, 0, edited, Fit::kExact), Conversion::kOk) << edited;
    ASSERT_EQ(static_cast<int64_t>(LoadUnscaled(column, 0)), *value) << edited;
  }
}

TEST(PlainValuesTest, AgreeWithTheGeneralParsers) {
  for (const std::string_view sample : {"7", "-12345678", "999999999999999999"}) {
    ExpectAgreement({.id = TypeId::kBigInt}, sample,
                    [](std::string_view text) { return ReadPlainInteger(text); });
  }
  for (const std::string_view sample : {"0.5", "-12.125", "999999999999999"}) {
    ExpectAgreement({.id = TypeId::kDecimal, .precision = 38, .scale = 3}, sample,
                    [](std::string_view text) { return ReadPlainDecimal(text, 3); });
  }
  ExpectAgreement({.id = TypeId::kDate}, "2024-02-29", ReadPlainDate);
  for (const std::string_view sample : {"1969-12-31 23:59:59", "2026-03-01T00:10:20.25"}) {
    ExpectAgreement({.id = TypeId::kDateTime, .scale = 3}, sample,
                    [](std::string_view text) { return ReadPlainDateTime(text, 3); });
  }
}

}  // namespace
}  // namespace thetis
