#include "query/kernels/text_kernels.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>

#include "base/error.h"

namespace thetis::query {
namespace {

bool StartsCharacter(char byte) { return (static_cast<uint8_t>(byte) & 0xC0U) != 0x80U; }

// The bytes that the first `characters` of UTF-8 `text` take.
size_t PrefixBytes(std::string_view text, int64_t characters) {
  const auto* end = std::ranges::find_if(
      text, [&](char byte) { return StartsCharacter(byte) && characters-- <= 0; });
  return end - text.begin();
}

void Concat(const KernelBatch& batch) {
  std::string text;
  for (const uint32_t row : batch.rows) {
    text.clear();
    for (const Column& piece : batch.arguments) {
      text += piece.GetString(row);
      CheckTextSize("concat", text.size());
    }
    batch.result.SetString(row, text);
  }
}

void Repeat(const KernelBatch& batch) {
  std::string text;
  for (const uint32_t row : batch.rows) {
    const std::string_view piece = batch.arguments[0].GetString(row);
    const UInt128 bytes =
        UInt128{piece.size()} * std::max<int64_t>(batch.arguments[1].values<int64_t>()[row], 0);
    CheckTextSize("repeat", bytes);
    text.clear();
    while (text.size() < bytes) text += piece;
    batch.result.SetString(row, text);
  }
}

void Substring(const KernelBatch& batch) {
  for (const uint32_t row : batch.rows) {
    std::string_view text = batch.arguments[0].GetString(row);
    const int64_t position = batch.arguments[1].values<int64_t>()[row];
    const int64_t skipped =
        position < 0 ? std::ranges::count_if(text, StartsCharacter) + position : position - 1;
    text.remove_prefix(skipped < 0 ? text.size() : PrefixBytes(text, skipped));
    if (batch.arguments.size() > 2) {
      text = text.substr(0, PrefixBytes(text, batch.arguments[2].values<int64_t>()[row]));
    }
    batch.result.SetString(row, text);
  }
}

int32_t PositionOf(std::string_view needle, std::string_view text, int64_t start) {
  if (start < 1) return 0;
  const std::string_view rest = text.substr(PrefixBytes(text, start - 1));
  // Unlike find, memmem takes linear time.
  const auto* match =
      static_cast<const char*>(memmem(rest.data(), rest.size(), needle.data(), needle.size()));
  if (match == nullptr) return 0;
  const int64_t position = std::count_if(text.data(), match, StartsCharacter) + 1;
  return position < start ? 0 : static_cast<int32_t>(position);
}

void Locate(const KernelBatch& batch) {
  for (const uint32_t row : batch.rows) {
    batch.result.values<int32_t>()[row] =
        PositionOf(batch.arguments[0].GetString(row), batch.arguments[1].GetString(row),
                   batch.arguments[2].values<int64_t>()[row]);
  }
}

// Goes back only to the latest %, which is enough, so the time is at most the product of the
// lengths.
bool Matches(std::string_view text, std::string_view pattern, char escape,
             const auto& before_retry) {
  struct Retry {
    std::string_view text;
    std::string_view pattern;
  };
  std::optional<Retry> retry;
  while (!text.empty() || !pattern.empty()) {
    const bool is_escaped = pattern.size() > 1 && pattern.front() == escape;
    const std::string_view rest = pattern.substr(is_escaped ? 1 : 0);
    if (!is_escaped && rest.starts_with('%')) {
      pattern.remove_prefix(1);
      if (pattern.empty()) return true;
      retry = {text, pattern};
    } else if (!is_escaped && rest.starts_with('_') && !text.empty()) {
      text.remove_prefix(PrefixBytes(text, 1));
      pattern.remove_prefix(1);
    } else if (!rest.empty() && text.starts_with(rest.front())) {
      text.remove_prefix(1);
      pattern = rest.substr(1);
    } else if (retry && !retry->text.empty()) {
      before_retry();
      retry->text.remove_prefix(PrefixBytes(retry->text, 1));
      text = retry->text;
      pattern = retry->pattern;
    } else {
      return false;
    }
  }
  return true;
}

void Like(const KernelBatch& batch) {
  for (const uint32_t row : batch.rows) {
    const bool matches =
        Matches(batch.arguments[0].GetString(row), batch.arguments[1].GetString(row),
                batch.arguments[2].GetString(row).front(), [&] { batch.CheckCancelled(); });
    batch.result.values<int8_t>()[row] = matches ? 1 : 0;
  }
}

template <bool AtStart, bool AtEnd>
void Trim(const KernelBatch& batch) {
  for (const uint32_t row : batch.rows) {
    std::string_view text = batch.arguments[0].GetString(row);
    const std::string_view padding = batch.arguments[1].GetString(row);
    if (!padding.empty()) {
      while (AtStart && text.starts_with(padding)) text.remove_prefix(padding.size());
      while (AtEnd && text.ends_with(padding)) text.remove_suffix(padding.size());
    }
    batch.result.SetString(row, text);
  }
}

}  // namespace

void CheckTextSize(std::string_view function, UInt128 bytes) {
  constexpr size_t kMaxBytes = size_t{64} << 20;
  if (bytes > kMaxBytes) {
    Fail(ErrorCode::kLimitExceeded, "{} cannot make a string of more than {} bytes.", function,
         kMaxBytes);
  }
}

const Kernel kConcat{"concat", Concat};
const Kernel kRepeat{"repeat", Repeat};
const Kernel kSubstring{"substring", Substring};
const Kernel kLocate{"locate", Locate};
const Kernel kLike{"like", Like};
const Kernel kTrimStart{"ltrim", Trim<true, false>};
const Kernel kTrimEnd{"rtrim", Trim<false, true>};
const Kernel kTrim{"trim", Trim<true, true>};

bool MatchesLike(std::string_view text, std::string_view pattern) {
  return Matches(text, pattern, '\\', [] {});
}

}  // namespace thetis::query
