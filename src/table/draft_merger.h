#pragma once

#include "catalog/snapshot.h"

namespace thetis {

class Storage;

// A tablet that is not committed, with some of the small segments that it has gained over `base`
// merged into one; or null while they are few. `base` is null for a new tablet.
TabletPtr MergeAddedSegments(Storage& storage, const Table& table, const Tablet* base,
                             const Tablet& tablet);

}  // namespace thetis
