#pragma once

#include <chrono>
#include <cstdint>

#include "base/file_store.h"
#include "catalog/catalog.h"

// The catalog does both of these in the background.
namespace thetis {

// Erases the entries that were dropped kRecycleBinRetention or longer before `now`.
void ExpireRecycled(Catalog& catalog, std::chrono::sys_seconds now);

// Gives inline segments in the bin files of their own, until those left hold at most `max_bytes`.
// They would otherwise fill memory and every checkpoint, as nothing compacts them.
void StoreRecycledSegments(Catalog& catalog, const std::shared_ptr<FileStore>& files,
                           uint64_t max_bytes);

}  // namespace thetis
