#pragma once

#include <cstddef>
#include <string_view>

#include "load/body_chunk.h"

namespace thetis {

// Finds the rows of a body in one format, a piece at a time.
class Framer {
 public:
  virtual ~Framer() = default;

  // Lists the whole rows of `chunk`, and perhaps gives it a flaw. Returns how many of its bytes are
  // done with, and sets its extent to theirs. The next call's chunk must start with the others.
  virtual size_t Scan(BodyChunk& chunk) = 0;
  // The same for the chunk that ends the body, which takes all its bytes.
  virtual void ScanLast(BodyChunk& chunk) = 0;

  virtual std::string_view line_end() const = 0;
  virtual bool rows_start_lines() const = 0;
};

}  // namespace thetis
