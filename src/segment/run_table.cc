#include "segment/run_table.h"

#include "base/hash.h"
#include "segment/encoding/byte_io.h"
#include "segment/encoding/row_set.h"
#include "variant/path.h"

namespace thetis {
namespace {

// The place of an ancestor, and of paths whose hashes collide.
constexpr uint32_t kNoRecord = UINT32_MAX;

uint32_t KeyOf(std::string_view path) { return static_cast<uint32_t>(Hash(path)); }

}  // namespace

RunTable::RunTable(PathDirectoryCursor& directory, const Chunk& chunk, size_t stripe_rows)
    : chunk_(chunk), stripe_rows_(stripe_rows) {
  while (directory.Next()) {
    const std::string_view path = directory.path();
    ForEachAncestor(path, [&](std::string_view above) { places_[KeyOf(above)] = kNoRecord; });
    const auto [found, is_new] = places_.try_emplace(KeyOf(path), records_.size());
    if (!is_new) found->second = kNoRecord;
    const Run& run = directory.run();
    PutSized(path, records_);
    PutVarint(run.count, records_);
    PutVarint(run.rows.offset - chunk[Section::kRows].offset, records_);
    PutVarint(run.values.offset - chunk[Section::kValues].offset, records_);
    PutVarint(run.values.size, records_);
  }
}

std::optional<RunsAtPath> RunTable::Find(std::string_view path) const {
  const auto found = places_.find(KeyOf(path));
  if (found == places_.end()) return RunsAtPath{};
  if (found->second == kNoRecord) return std::nullopt;
  ByteReader record(records_.bytes().substr(found->second));
  if (record.Sized() != path) return RunsAtPath{};
  Run run{.count = static_cast<uint32_t>(record.Varint())};
  run.rows = {.offset = chunk_[Section::kRows].offset + record.Varint(),
              .size = RowSet(run.count, stripe_rows_).size_bytes()};
  run.values = {.offset = chunk_[Section::kValues].offset + record.Varint(),
                .size = record.Varint()};
  return RunsAtPath{.run = run};
}

size_t RunTable::memory_bytes() const {
  return (places_.capacity() * (sizeof(decltype(places_)::value_type) + 1)) + records_.size();
}

}  // namespace thetis
