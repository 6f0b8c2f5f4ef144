#include "table/table_draft.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <ranges>
#include <set>
#include <utility>

#include "table/draft_merger.h"
#include "table/partition_index.h"
#include "table/row_router.h"
#include "table/segment_stager.h"
#include "table/storage.h"
#include "table/tablet_resolver.h"

namespace thetis {
namespace {

Buffer<RowRef> Shifted(std::span<const RowRef> rows, uint32_t first_block,
                       Buffer<RowRef> out = {}) {
  for (const RowRef row : rows) out.push_back({.block = first_block + row.block, .row = row.row});
  return out;
}

RowBitmap AllRows(const Segment& segment) {
  RowBitmap::Builder rows;
  for (uint64_t row = 0; row < segment.row_count; ++row) rows.Add(row);
  return rows.Finish();
}

void CollapseTablet(const Tablet& before, const PartitionPtr& partition, uint32_t bucket,
                    StagedWrite& out) {
  std::map<uint64_t, const TabletSegment*> unmatched;
  for (const TabletSegment& entry : before.segments) unmatched.emplace(entry.segment->id, &entry);
  const auto delete_rows = [&](const TabletSegment& entry, const RowBitmap& deleted) {
    if (deleted.size() == entry.deleted.size()) return;
    out.deletions.emplace_back(partition->id, bucket, entry.segment,
                               deleted.Without(entry.deleted));
  };
  StagedWrite::Addition addition{.partition = partition, .bucket = bucket};
  for (const TabletSegment& entry : partition->tablets[bucket]->segments) {
    if (const auto known = unmatched.extract(entry.segment->id)) {
      delete_rows(*known.mapped(), entry.deleted);
    } else {
      addition.segments.push_back(entry);
    }
  }
  for (const auto& [id, entry] : unmatched) delete_rows(*entry, AllRows(*entry->segment));
  if (!addition.segments.empty()) out.additions.push_back(std::move(addition));
}

}  // namespace

// Applies one write, or several that can share segments, to a copy of the draft's table.
class TableDraft::Step {
 public:
  Step(TableDraft& draft, std::span<const StagedWrite* const> writes)
      : draft_(draft), storage_(draft.storage_), table_(std::make_shared<Table>(*draft.table_)) {
    for (const StagedWrite* write : writes) Plan(*write);
  }

  void Run() {
    const BlockKeys keys(blocks_, table_->schema->key_count, nullptr);
    const bool log_has_room =
        storage_.catalog().inline_bytes() + draft_.inline_bytes_ < kMaxTotalInlineBytes;
    std::vector<Work*> list;
    for (Work& work : std::views::values(works_)) list.push_back(&work);
    const auto needs_threads = [&](const Work* work) {
      return table_->schema->has_one_row_per_key() && !work->segments.empty();
    };
    ForEachIndex(std::ranges::any_of(list, needs_threads) ? &storage_.pool() : nullptr, list.size(),
                 [&](size_t index) { Resolve(*list[index], keys, log_has_room); });

    std::vector<SegmentPtr> written;
    for (const Work* work : list)
      written.insert(written.end(), work->written.begin(), work->written.end());
    SyncSegments(*storage_.files(), written);
    InstallTablets();
    for (const SegmentPtr& segment : written) {
      if (segment->inline_bytes) draft_.inline_bytes_ += segment->size_bytes;
    }
    draft_.origins_.merge(origins_);
    draft_.table_ = table_;
  }

 private:
  // What one tablet is to undergo, in this order, and the result.
  struct Work {
    PartitionPtr partition;
    uint32_t bucket = 0;
    std::vector<const StagedWrite::Deletion*> deletions;
    // Only a write that is alone in the step has these two.
    const StagedWrite* write = nullptr;
    std::vector<TabletSegment> segments;
    Buffer<RowRef> rows;

    TabletPtr result;
    std::vector<SegmentPtr> written;
  };

  void Plan(const StagedWrite& write) {
    if (write.options.overwrite != WriteOptions::Overwrite::kNone) Overwrite(write);
    PartitionIndex index(*table_);
    for (const StagedWrite::Deletion& deletion : write.deletions) {
      const PartitionPtr partition = index.Find(deletion.partition_id);
      if (!partition) {
        Fail(ErrorCode::kConflict,
             "A partition of table '{}' was dropped meanwhile. Run the write again.", table_->name);
      }
      WorkFor(partition, deletion.bucket).deletions.push_back(&deletion);
    }
    if (write.additions.empty()) return;

    const UpdateRule& rule =
        rules_.emplace_back(*table_->schema, *write.table->schema, write.options);
    // Rows of an earlier schema go through a segment, as the readers of those know its history.
    std::optional<SegmentStager> stager;
    const auto first_block = static_cast<uint32_t>(blocks_.size());
    if (write.table->schema == table_->schema) {
      for (const RowBlock& block : write.blocks) blocks_.push_back(&block);
      block_rules_.resize(blocks_.size(), &rule);
    } else if (!write.blocks.empty()) {
      stager.emplace(storage_, *write.table, write.options, write.blocks);
    }
    for (const StagedWrite::Addition& addition : write.additions) {
      Work& work = WorkFor(Place(addition.partition, *write.table), addition.bucket);
      work.write = &write;
      work.segments = addition.segments;
      if (stager) {
        work.segments.push_back(
            {.segment = stager->Stage(Shifted(addition.rows, 0), PendingSegment::Home::kLog)});
      } else {
        work.rows = Shifted(addition.rows, first_block, std::move(work.rows));
      }
    }
  }

  // Puts empty partitions in the place of those that the write overwrites.
  void Overwrite(const StagedWrite& write) {
    const bool is_temporary = write.options.partitions_are_temporary;
    std::set<uint64_t> overwritten;
    const auto add = [&](const PartitionPtr& partition) {
      if (partition) overwritten.insert(partition->id);
    };
    if (write.options.overwrite == WriteOptions::Overwrite::kAllowed) {
      std::ranges::for_each(AllowedPartitions(*table_, write.options), add);
    } else {
      for (const auto& addition : write.additions)
        add(FindCounterpart(*table_, *write.table, *addition.partition));
    }
    for (PartitionPtr& slot : is_temporary ? table_->temporary_partitions : table_->partitions) {
      if (!overwritten.contains(slot->id)) continue;
      const bool is_empty = std::ranges::all_of(
          slot->tablets, [](const TabletPtr& tablet) { return tablet->segments.empty(); });
      const bool skips_recycle_bin = write.options.skips_recycle_bin || is_empty;
      origins_.try_emplace(slot->id, slot, is_temporary, skips_recycle_bin);
      slot = storage_.catalog().NewPartition(slot->name, *slot->bounds, slot->tablets.size());
      origins_.try_emplace(slot->id, nullptr, is_temporary);
    }
  }

  // The table's partition for rows that were routed to `routed`.
  PartitionPtr Place(const PartitionPtr& routed, const Table& routed_in) {
    const auto [placed, is_new] = placed_.try_emplace(routed.get());
    if (!is_new) return placed->second;
    placed->second = FindCounterpart(*table_, routed_in, *routed);
    if (placed->second) return placed->second;
    // A collapsed write's partition has rows, which arrive as its additions.
    placed->second =
        storage_.catalog().NewPartition(routed->name, *routed->bounds, routed->tablets.size());
    InsertInOrder(placed->second, table_->partitions);
    origins_.try_emplace(placed->second->id);
    return placed->second;
  }

  Work& WorkFor(const PartitionPtr& partition, uint32_t bucket) {
    return works_.try_emplace({partition->id, bucket}, partition, bucket).first->second;
  }

  void Resolve(Work& work, const BlockKeys& keys, bool log_has_room) const {
    TabletResolver resolver(storage_, *table_, *work.partition->tablets[work.bucket], log_has_room);
    for (const StagedWrite::Deletion* deletion : work.deletions) {
      resolver.Delete(deletion->segment->id, deletion->rows, draft_.moves_);
    }
    for (const TabletSegment& entry : work.segments) {
      const StagedWrite& write = *work.write;
      if (!write.is_resolved && MergesValues(*table_->schema, write.options)) {
        resolver.MergeSegment(entry.segment, *StagingSchema(*table_, write.options),
                              rules_.front());
      } else {
        resolver.AddSegment(entry, write.is_resolved);
      }
    }
    if (!work.rows.empty()) resolver.AddRows(blocks_, block_rules_, keys, std::move(work.rows));
    work.written = resolver.written();
    work.result = std::make_shared<Tablet>(resolver.Finish());
  }

  void InstallTablets() {
    const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    std::shared_ptr<Partition> changed;
    for (const Work& work : std::views::values(works_)) {
      if (!changed || changed->id != work.partition->id) {
        changed = std::make_shared<Partition>(*work.partition);
        ++changed->version;
        changed->version_unix_seconds = now.time_since_epoch().count();
        table_->ReplacePartition(changed);
        origins_.try_emplace(changed->id, work.partition);
      }
      changed->tablets[work.bucket] = work.result;
    }
  }

  TableDraft& draft_;
  Storage& storage_;
  std::shared_ptr<Table> table_;
  std::map<uint64_t, Origin> origins_;
  std::map<const Partition*, PartitionPtr> placed_;
  // By partition id and bucket.
  std::map<std::pair<uint64_t, uint32_t>, Work> works_;
  std::deque<UpdateRule> rules_;
  std::vector<const RowBlock*> blocks_;
  std::vector<const UpdateRule*> block_rules_;
};

TableDraft::TableDraft(Storage& storage, TablePtr base, const RowMoves* moves)
    : storage_(storage), table_(std::move(base)), moves_(moves) {}

std::vector<uint64_t> TableDraft::changed_partitions() const {
  return std::ranges::to<std::vector>(std::views::keys(origins_));
}

bool TableDraft::CanShare(const StagedWrite& write) const {
  return !write.blocks.empty() && write.table->schema == table_->schema &&
         write.deletions.empty() && write.options.overwrite == WriteOptions::Overwrite::kNone;
}

void TableDraft::Apply(std::span<const StagedWrite* const> writes,
                       const std::function<void(size_t)>& refuse) {
  // After a shared step has failed, its writes go alone, to find whose fault it was.
  size_t alone_until = 0;
  for (size_t first = 0; first < writes.size();) {
    size_t end = first + 1;
    if (first >= alone_until && CanShare(*writes[first])) {
      while (end < writes.size() && CanShare(*writes[end])) ++end;
    }
    try {
      Step(*this, writes.subspan(first, end - first)).Run();
    } catch (...) {
      if (end - first > 1) {
        alone_until = end;
        continue;
      }
      refuse(first);
    }
    first = end;
  }
}

void TableDraft::MergeOwnSegments() {
  std::shared_ptr<Table> table;
  PartitionIndex index(*table_);
  for (const auto& [id, origin] : origins_) {
    PartitionPtr now = index.Find(id);
    for (uint32_t bucket = 0; now && bucket < now->tablets.size(); ++bucket) {
      const Tablet* base = origin.partition ? origin.partition->tablets[bucket].get() : nullptr;
      TabletPtr merged = MergeAddedSegments(storage_, *table_, base, *now->tablets[bucket]);
      if (!merged) continue;
      const auto changed = std::make_shared<Partition>(*now);
      changed->tablets[bucket] = std::move(merged);
      if (!table) table = std::make_shared<Table>(*table_);
      table->ReplacePartition(now = changed);
    }
  }
  if (table) table_ = std::move(table);
}

void TableDraft::Describe(CatalogChange& change) const {
  PartitionIndex index(*table_);
  for (const auto& [id, origin] : origins_) {
    const PartitionPtr now = index.Find(id);
    if (origin.partition && now) {
      change.EditPartition(table_->id, *origin.partition, *now);
    } else if (now) {
      change.AddPartition(table_->id, *now, origin.is_temporary);
    } else if (origin.partition) {
      change.DropPartition(table_->id, id, origin.skips_recycle_bin);
    }
  }
}

StagedWrite TableDraft::Collapse() const {
  // The AUTO partitions that the draft has added are new to the collapsed write too.
  const auto routed_in = std::make_shared<Table>(*table_);
  std::erase_if(routed_in->partitions, [&](const PartitionPtr& partition) {
    const auto origin = origins_.find(partition->id);
    return origin != origins_.end() && !origin->second.partition;
  });
  StagedWrite write{.table = routed_in, .is_resolved = true};
  PartitionIndex index(*table_);
  for (const auto& [id, origin] : origins_) {
    const PartitionPtr now = index.Find(id);
    if (!now) Fail(ErrorCode::kUnsupported, "An overwrite cannot be part of a transaction.");
    for (uint32_t bucket = 0; bucket < now->tablets.size(); ++bucket) {
      if (!origin.partition) {
        CollapseTablet({}, now, bucket, write);
      } else if (origin.partition->tablets[bucket] != now->tablets[bucket]) {
        CollapseTablet(*origin.partition->tablets[bucket], now, bucket, write);
      }
    }
  }
  return write;
}

}  // namespace thetis
