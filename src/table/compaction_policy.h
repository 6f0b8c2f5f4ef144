#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "catalog/snapshot.h"

// Which of a tablet's segments to merge, in the tablet's order; often none.
namespace thetis {

// How far a tablet is behind: the segments that a read or a key lookup must visit.
inline size_t CompactionScore(const Tablet& tablet) { return tablet.segments.size(); }

struct Activity {
  bool server_is_loading = false;
  bool partition_is_changing = false;
};

// For the background. A merge at least doubles its largest input, so a row is rewritten a
// logarithmic number of times; while loads arrive only small ones run, unless segments have piled
// up. Failing that, a segment is rewritten to shed its deleted rows.
std::vector<TabletSegment> ChooseForBackground(std::span<const TabletSegment> segments,
                                               Activity activity);

// Below this score a tablet's writers never merge.
inline constexpr size_t kMinScoreForWriters = 32;

// For a writer to merge before it answers, which holds it to the pace of compaction.
std::vector<TabletSegment> ChooseForWriter(std::span<const TabletSegment> segments);

std::vector<TabletSegment> InlineSegments(std::span<const TabletSegment> segments);

// Whether the result of merging the segments may stay in the log.
bool FitsInLog(std::span<const TabletSegment> inputs);

}  // namespace thetis
