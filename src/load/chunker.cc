#include "load/chunker.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace thetis {

Chunker::Chunker(Framer& framer, size_t chunk_bytes)
    : framer_(framer), chunk_bytes_(chunk_bytes), current_(std::make_unique<BodyChunk>()) {
  MakeSpace();
}

std::span<char> Chunker::Space() { return std::span<char>(current_->text).subspan(filled_); }

std::unique_ptr<BodyChunk> Chunker::Received(size_t bytes) {
  filled_ += bytes;
  if (filled_ < current_->text.size()) return nullptr;

  const size_t cut = framer_.Scan(*current_);
  if (cut == 0 && filled_ > kMaxRowBytes && !current_->flaw) {
    current_->flaw = {.cause =
                          fmt::format("the row that starts here is longer than the limit of {} MB",
                                      kMaxRowBytes >> 20)};
  }
  if (current_->flaw) return std::move(current_);

  std::unique_ptr<BodyChunk> complete;
  if (cut > 0) {
    complete = std::exchange(current_, NewChunk());
    current_->text.append(complete->text.bytes().substr(cut));
    complete->text.resize(cut);
  }
  MakeSpace();
  return complete;
}

std::unique_ptr<BodyChunk> Chunker::Finish() {
  current_->text.resize(filled_);
  framer_.ScanLast(*current_);
  return std::move(current_);
}

void Chunker::Recycle(std::unique_ptr<BodyChunk> chunk) {
  if (chunk->text.size() > 2 * chunk_bytes_) return;
  chunk->text.clear();
  chunk->rows.clear();
  const std::scoped_lock lock(spare_mutex_);
  spare_.push_back(std::move(chunk));
}

std::unique_ptr<BodyChunk> Chunker::NewChunk() {
  const std::scoped_lock lock(spare_mutex_);
  if (spare_.empty()) return std::make_unique<BodyChunk>();
  std::unique_ptr<BodyChunk> chunk = std::move(spare_.back());
  spare_.pop_back();
  return chunk;
}

void Chunker::MakeSpace() {
  filled_ = current_->text.size();
  // Doubling keeps the work linear, though a framer may read an unfinished row again.
  current_->text.resize(std::min(std::max(chunk_bytes_, 2 * filled_), kMaxRowBytes + 1));
}

}  // namespace thetis
