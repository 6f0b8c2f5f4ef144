#include "catalog/recycle_bin_editor.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "catalog/record_codec.h"
#include "catalog/segment_files.h"

namespace thetis {
namespace {

[[noreturn]] void FailGone() {
  Fail(ErrorCode::kConflict, "The entry of the recycle bin was recovered or erased meanwhile.");
}

}  // namespace

void RecycleBinEditor::AddDropped(Recycled entry) {
  entry.number = bin_->next_number;
  entry.drop_unix_seconds = unix_seconds_;
  Put(std::move(entry));
}

void RecycleBinEditor::Put(Recycled entry) {
  RecycleBin& bin = Edit();
  bin.next_number = std::max(bin.next_number, entry.number + 1);
  const uint64_t id = entry.id();
  bin.entries.insert_or_assign(id, std::move(entry));
}

Recycled RecycleBinEditor::Take(uint64_t id) {
  const auto found = bin_->entries.find(id);
  if (found == bin_->entries.end()) FailGone();
  Recycled entry = found->second;
  Edit().entries.erase(id);
  return entry;
}

std::vector<Recycled> RecycleBinEditor::TakeTablesOf(uint64_t database_id) {
  return TakeIf([&](const Recycled& entry) {
    return entry.went_with_database && entry.database_id == database_id;
  });
}

void RecycleBinEditor::EraseWithin(uint64_t id) {
  EraseIf([&](const Recycled& entry) { return entry.IsWithin(id); });
}

void RecycleBinEditor::Expire(int64_t drop_unix_seconds) {
  EraseIf([&](const Recycled& entry) { return entry.drop_unix_seconds <= drop_unix_seconds; });
}

void RecycleBinEditor::Store(const records::StoreRecycled& edit, const SegmentsById& known) {
  const Recycled entry = Take(edit.id());
  SegmentsById segments;
  ForEachSegment(entry, [&](const SegmentPtr& segment) { segments.emplace(segment->id, segment); });
  for (const uint64_t id : edit.segment_ids()) {
    const auto found = segments.find(id);
    if (found == segments.end()) FailGone();
    found->second = known.contains(id) ? known.at(id) : ShareAsFile(*found->second);
  }
  // Decoding builds the entry anew around the given segments.
  records::Recycled message;
  Encode(entry, message);
  Put(Decode(message, segments));
}

RecycleBin& RecycleBinEditor::Edit() {
  if (!copy_) bin_ = copy_ = std::make_shared<RecycleBin>(*bin_);
  return *copy_;
}

std::vector<Recycled> RecycleBinEditor::TakeIf(const Test& test) {
  std::vector<Recycled> taken;
  for (const auto& [id, entry] : bin_->entries) {
    if (test(entry)) taken.push_back(entry);
  }
  for (const Recycled& entry : taken) Edit().entries.erase(entry.id());
  return taken;
}

void RecycleBinEditor::EraseIf(const Test& test) {
  for (const Recycled& entry : TakeIf(test)) {
    ForEachSegment(entry, [&](const SegmentPtr& segment) { removed_.push_back(segment); });
  }
}

}  // namespace thetis
