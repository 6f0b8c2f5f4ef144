#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/error.h"

namespace thetis {

inline constexpr size_t kMaxRowBytes = size_t{100} << 20;
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// How far a text advances a reader. Those of consecutive texts add up to a place in the body.
struct TextExtent {
  static TextExtent Of(std::string_view text, std::string_view line_end = "\n");

  TextExtent& operator+=(const TextExtent& next);

  uint64_t line_breaks = 0;
  uint64_t last_line_bytes = 0;
};

// A piece of a body that holds whole rows, and so can be decoded on its own.
struct BodyChunk {
  struct Row {
    uint32_t offset;
    uint32_t size;
    // The line breaks before it in the chunk, if each row of the body starts a line.
    uint32_t line;
  };
  // What is wrong with the body after the last of `rows`.
  struct Flaw {
    size_t offset;
    std::string cause;
  };

  std::string_view TextOf(const Row& row) const { return {text.data() + row.offset, row.size}; }

  Bytes text;
  TextExtent extent;
  Buffer<Row> rows;
  std::optional<Flaw> flaw;
};

// Consecutive rows of a chunk.
struct ChunkSlice {
  size_t size() const { return end - begin; }
  std::span<const BodyChunk::Row> rows() const {
    return std::span<const BodyChunk::Row>(chunk->rows).subspan(begin, size());
  }
  bool is_last() const { return end == chunk->rows.size(); }
  // Those of a chunk's slices make up its text.
  std::string_view text() const {
    return {chunk->text.data() + (begin == 0 ? 0 : chunk->rows[begin].offset),
            chunk->text.data() + (is_last() ? chunk->text.size() : chunk->rows[end].offset)};
  }

  const BodyChunk* chunk;
  size_t begin;
  size_t end;
};

// A row that cannot be loaded. The message gives the cause alone.
class BadRowError : public Error {
 public:
  struct Place {
    size_t row = 0;  // Among the slice's rows.
    // Of the fault in the chunk's text, if it is known better than by its row.
    std::optional<size_t> offset;
    std::string column;  // Empty if none is at fault.
  };

  BadRowError(ErrorCode code, const std::string& cause, Place place)
      : Error(code, cause), place_(std::move(place)) {}

  const Place& place() const { return place_; }

 private:
  Place place_;
};

// A flaw for the usual ways in which a body that starts so is not UTF-8 text at all.
std::optional<BodyChunk::Flaw> CheckEncoding(std::string_view body);

// The start of the first line of `text`, for a message.
std::string LineExcerpt(std::string_view text);

}  // namespace thetis
