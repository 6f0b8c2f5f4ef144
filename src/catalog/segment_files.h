#pragma once

#include <cstdint>
#include <memory>

#include "base/file_store.h"
#include "catalog/snapshot.h"

// When segments' files are deleted. A file that cannot be deleted is logged, and left for the next
// start-up's sweep.
namespace thetis {

// Makes the pointer that snapshots hold.
SegmentPtr ShareSegment(Segment segment);
// The same, for an inline segment that is to have a file instead.
SegmentPtr ShareAsFile(Segment segment);

// Has the file deleted when the last copy of `segment`, which is from ShareSegment, goes. With
// null `files`, takes that back.
void DeleteWhenUnused(const SegmentPtr& segment, std::shared_ptr<FileStore> files);

// Deletes the file now, if the segment has one.
void DeleteSegmentFile(const Segment& segment, FileStore& files) noexcept;

// Deletes the segment files that `snapshot` does not name. If one has an id from `id_limit` on,
// the log has lost its end, so this fails with kCorruption and deletes nothing.
void SweepSegmentFiles(const Snapshot& snapshot, uint64_t id_limit, FileStore& files);

}  // namespace thetis
