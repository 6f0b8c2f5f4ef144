#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "load/body_chunk.h"
#include "load/framer.h"

namespace thetis {

// Cuts a body into chunks as it arrives. The body is read straight into them, and only the start
// of a row that a cut would split is copied. For one thread, apart from Recycle.
class Chunker {
 public:
  // Chunks have about `chunk_bytes`, or more when one row does.
  Chunker(Framer& framer, size_t chunk_bytes);

  // Where the next bytes go. Never empty.
  std::span<char> Space();
  // Takes the first `bytes` of Space(), and returns a chunk if they complete one. A chunk with a
  // flaw is the last.
  std::unique_ptr<BodyChunk> Received(size_t bytes);
  // Returns the last chunk, which may be empty.
  std::unique_ptr<BodyChunk> Finish();

  // Takes a chunk back, to use its memory again. Thread-safe.
  void Recycle(std::unique_ptr<BodyChunk> chunk);

 private:
  std::unique_ptr<BodyChunk> NewChunk();
  void MakeSpace();

  Framer& framer_;
  const size_t chunk_bytes_;

  // Its text is sized to take in the space, of which `filled_` bytes have arrived.
  std::unique_ptr<BodyChunk> current_;
  size_t filled_ = 0;

  std::mutex spare_mutex_;
  std::vector<std::unique_ptr<BodyChunk>> spare_;
};

}  // namespace thetis
