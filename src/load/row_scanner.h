#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "load/body_chunk.h"
#include "load/json_framing.h"

namespace thetis {

// Finds the rows of a JSON body that is not framed by lines, a piece at a time. It checks what lies
// between rows; within one it only matches quotes and brackets, leaving the rest to the decoder.
class RowScanner {
 public:
  explicit RowScanner(JsonFraming framing);

  // Reads the text that `chunk` has gained, adding rows or a flaw to it. Returns the bytes before
  // its unfinished row, if any; the next call's chunk must start with the others.
  size_t Scan(BodyChunk& chunk);

  // After Scan: gives `chunk` a flaw if the body may not end with it.
  void End(BodyChunk& chunk) const;

 private:
  enum class Expect : uint8_t { kArray, kRowOrArrayEnd, kRow, kCommaOrArrayEnd };

  // Takes the byte at position_, which is outside any row and is not a space.
  void TakePunctuation(BodyChunk& chunk);
  // Moves past the end of the current row and returns true, or moves to the end of `text`.
  bool SkipRow(std::string_view text);
  uint64_t EscapedBytes(uint64_t backslashes, size_t block_bytes);

  const JsonFraming framing_;
  Expect expect_;
  bool at_body_start_ = true;
  size_t position_ = 0;
  size_t row_start_ = 0;
  size_t depth_ = 0;  // Within the current row, or 0.
  bool in_string_ = false;
  bool after_backslash_ = false;
};

}  // namespace thetis
