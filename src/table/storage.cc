#include "table/storage.h"

#include <algorithm>

#include "catalog/commit_log.h"
#include "segment/stripe_encoder.h"
#include "table/auto_increment.h"
#include "table/auto_partitions.h"
#include "table/compactor.h"
#include "table/lookup_cache.h"
#include "table/segment_cache.h"
#include "table/table_gate.h"
#include "table/writer_registry.h"

namespace thetis {
namespace {

// Of the memory limit, writes share half and cached metadata has a tenth. Compaction has the rest,
// and a merge holds up to this many stripes' weight at once. The pages that lookups keep may take a
// tenth on top of the limit.
constexpr size_t kStripesInCompaction = 16;

}  // namespace

Storage::Storage(const StorageOptions& options)
    : lock_(options.data_dir),
      files_(OpenLocalFileStore(options.data_dir / "segments")),
      catalog_(OpenSqliteLog(options.data_dir / "log.sqlite"), files_),
      segments_(std::make_unique<SegmentCache>(*files_, options.memory_limit_bytes / 10)),
      lookups_(std::make_unique<LookupCache>(options.memory_limit_bytes / 10)),
      pool_(CoreCount(), Priority::kNormal),
      write_budget_(options.memory_limit_bytes / 2),
      writers_(std::make_unique<WriterRegistry>()),
      gates_(std::make_unique<TableGates>()),
      pending_partitions_(std::make_unique<PendingPartitions>(catalog_)),
      auto_increment_(std::make_unique<AutoIncrement>(catalog_)),
      stripe_weight_bytes_(
          std::min(kStripeWeightBytes, options.memory_limit_bytes * 2 / 5 / kStripesInCompaction)),
      compactor_(std::make_unique<Compactor>(*this, options.memory_limit_bytes * 2 / 5)) {}

Storage::~Storage() = default;

void Storage::Compact(uint64_t table_id, const std::function<bool()>& stop) {
  compactor_->CompactFully(table_id, stop);
}

}  // namespace thetis
