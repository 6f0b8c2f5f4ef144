#include "segment/kept_indexes.h"

#include <absl/container/node_hash_map.h>

#include <mutex>
#include <optional>
#include <string>

#include "base/buffer.h"
#include "segment/run_table.h"

namespace thetis {
namespace {

constexpr size_t kLookupsBeforeKeeping = 16;
constexpr size_t kMaxKeptGroupBytes = size_t{256} << 10;

}  // namespace

struct KeptIndexes::Kept {
  KeptFilter map_filter() const { return {.chunk = chunk, .bytes = filter.bytes()}; }

  const Chunk* chunk = nullptr;
  const Kept* next = nullptr;
  Bytes filter;
  std::optional<RunTable> runs;
  size_t filter_lookups = 0;
  size_t run_lookups = 0;
  size_t directory_lookups = 0;
  std::string index;
  Bytes groups;
};

struct KeptIndexes::State {
  std::optional<Reservation> reservation;
  std::mutex mutex;
  absl::node_hash_map<const Chunk*, Kept> chunks;
  Kept* last_filtered = nullptr;
};

KeptIndexes::KeptIndexes(const BlockFile& file, MemoryBudget* budget)
    : file_(file), state_(std::make_unique<State>()) {
  if (budget != nullptr) state_->reservation.emplace(*budget);
}

KeptIndexes::~KeptIndexes() = default;

bool KeptIndexes::Admit(size_t bytes) {
  if (!state_->reservation || !state_->reservation->TryGrow(bytes)) return false;
  memory_bytes_ += bytes;
  return true;
}

KeptDirectory KeptIndexes::UseDirectory(Kept& kept, const Chunk& chunk, BlockReader& reader) {
  if (kept.directory_lookups == 0) {
    kept.index = reader.Read(chunk[Section::kDirectoryIndex]);
    memory_bytes_ += sizeof(kept) + kept.index.size();
  }
  const Extent groups = chunk[Section::kDirectory];
  if (++kept.directory_lookups == kLookupsBeforeKeeping && groups.size <= kMaxKeptGroupBytes) {
    kept.groups.append(reader.Read(groups));
    memory_bytes_ += kept.groups.size();
  }
  return {.index = kept.index, .groups = kept.groups.bytes()};
}

KeptDirectory KeptIndexes::Directory(const Chunk& chunk, uint64_t& bytes_read) {
  const std::scoped_lock lock(state_->mutex);
  BlockReader reader(file_, bytes_read);
  return UseDirectory(state_->chunks[&chunk], chunk, reader);
}

RunsAtPath KeptIndexes::FindRuns(const Chunk& chunk, size_t stripe_rows, std::string_view path,
                                 bool wants_below, uint64_t& bytes_read) {
  if (chunk[Section::kDirectory].size == 0) return {};
  std::unique_lock lock(state_->mutex);
  Kept& kept = state_->chunks[&chunk];
  if (kept.runs) {
    if (const std::optional<RunsAtPath> found = kept.runs->Find(path)) return *found;
  }
  BlockReader reader(file_, bytes_read);
  const KeptDirectory directory = UseDirectory(kept, chunk, reader);
  if (++kept.run_lookups == kLookupsBeforeKeeping && !directory.groups.empty()) {
    PathDirectoryCursor all(reader, chunk, directory, stripe_rows, {});
    kept.runs.emplace(all, chunk, stripe_rows);
    if (!Admit(kept.runs->memory_bytes())) kept.runs.reset();
  }
  lock.unlock();

  PathDirectoryCursor cursor(reader, chunk, directory, stripe_rows, path);
  if (!cursor.Next()) return {};
  if (cursor.path() != path) return {.has_runs_below = true};
  return {.run = cursor.run(), .has_runs_below = wants_below && cursor.Next()};
}

std::pair<KeptFilter, KeptFilter> KeptIndexes::MapFilters(const Chunk& chunk,
                                                          uint64_t& bytes_read) {
  const std::scoped_lock lock(state_->mutex);
  Kept& kept = state_->chunks[&chunk];
  kept.chunk = &chunk;
  if (Kept* last = std::exchange(state_->last_filtered, &kept); last != nullptr && last != &kept) {
    last->next = &kept;
  }
  const Extent filter = chunk[Section::kMapLeafFilter];
  if (kept.filter.empty() && ++kept.filter_lookups % kLookupsBeforeKeeping == 0 &&
      Admit(filter.size)) {
    try {
      kept.filter.append(BlockReader(file_, bytes_read).Read(filter));
    } catch (...) {
      state_->reservation->Shrink(filter.size);
      memory_bytes_ -= filter.size;
      throw;
    }
  }
  return {kept.map_filter(), kept.next == nullptr ? KeptFilter() : kept.next->map_filter()};
}

}  // namespace thetis
