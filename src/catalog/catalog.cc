#include "catalog/catalog.h"

#include <fmt/format.h>

#include <mutex>
#include <optional>
#include <utility>

#include "base/periodic_task.h"
#include "catalog/committer.h"
#include "catalog/label_registry.h"
#include "catalog/record_codec.h"
#include "catalog/recycle_bin_upkeep.h"
#include "catalog/segment_files.h"

namespace thetis {
namespace {

// One record in the log covers this many ids. A restart skips what is left of them.
constexpr uint64_t kIdsPerLease = 10'000;

constexpr std::chrono::seconds kRecycleBinUpkeepInterval{10};
constexpr uint64_t kMaxRecycledInlineBytes = uint64_t{16} << 20;

}  // namespace

// Clients search the first sentence for the transaction's id.
LabelExistsError::LabelExistsError(const std::string& label, uint64_t transaction_id, bool finished)
    : Error(ErrorCode::kLabelExists,
            fmt::format("Label [{}] has already been used, relate to txn [{}], status [{}]. Use "
                        "another label for other data.",
                        label, transaction_id, finished ? "VISIBLE" : "PREPARE")),
      transaction_id_(transaction_id),
      finished_(finished) {}

Transaction::Transaction(uint64_t id, uint64_t database_id, std::string label)
    : id_(id), database_id_(database_id), label_(std::move(label)) {}

Transaction::~Transaction() {
  if (labels_ != nullptr) labels_->Release(database_id_, label_, id_);
}

struct Catalog::Parts {
  Parts(std::unique_ptr<CommitLog> log, std::shared_ptr<FileStore> store, CatalogOptions options)
      : files(std::move(store)),
        labels(std::move(options.clock)),
        committer(std::move(log), files, labels, options.min_checkpoint_interval_bytes),
        next_id(committer.state()->id_limit()),
        id_limit(next_id) {}

  const std::shared_ptr<FileStore> files;
  LabelRegistry labels;
  Committer committer;

  std::mutex id_mutex;
  uint64_t next_id;
  uint64_t id_limit;

  std::optional<PeriodicTask> recycle_bin_upkeep;
};

Catalog::Catalog(std::unique_ptr<CommitLog> log, std::shared_ptr<FileStore> files,
                 CatalogOptions options)
    : parts_(std::make_unique<Parts>(std::move(log), std::move(files), std::move(options))) {
  SweepSegmentFiles(*snapshot(), parts_->id_limit, *parts_->files);
  parts_->recycle_bin_upkeep.emplace("Tidying the recycle bin", kRecycleBinUpkeepInterval, [this] {
    ExpireRecycled(*this, parts_->labels.Now());
    StoreRecycledSegments(*this, parts_->files, kMaxRecycledInlineBytes);
  });
}

Catalog::~Catalog() { parts_->recycle_bin_upkeep.reset(); }

SnapshotPtr Catalog::snapshot() const {
  std::shared_ptr<const CatalogState> state = parts_->committer.state();
  const Snapshot* snapshot = &state->snapshot();
  return {std::move(state), snapshot};
}

uint64_t Catalog::NewId() {
  const std::scoped_lock lock(parts_->id_mutex);
  if (parts_->next_id == parts_->id_limit) {
    records::Record record;
    record.add_edits()->mutable_lease_ids()->set_limit(parts_->id_limit + kIdsPerLease);
    parts_->committer.Commit(record);
    parts_->id_limit += kIdsPerLease;
  }
  return parts_->next_id++;
}

Table Catalog::NewTable(const std::string& name, TableSchema schema) {
  Table table{.id = NewId(), .name = name};
  if (schema.partitioning.kind == Partitioning::Kind::kNone) {
    table.partitions.push_back(NewPartition(name, {}, schema.bucket_count));
  }
  table.SetSchema(std::move(schema));
  return table;
}

PartitionPtr Catalog::NewPartition(std::string name, PartitionBounds bounds,
                                   uint32_t bucket_count) {
  Partition partition{.id = NewId(),
                      .name = std::move(name),
                      .bounds = std::make_shared<PartitionBounds>(std::move(bounds)),
                      .version_unix_seconds = parts_->labels.Now().time_since_epoch().count()};
  for (uint32_t bucket = 0; bucket < bucket_count; ++bucket) {
    partition.tablets.push_back(std::make_shared<Tablet>(NewId()));
  }
  return std::make_shared<Partition>(std::move(partition));
}

std::unique_ptr<Transaction> Catalog::Begin(const std::string& database, std::string label) {
  parts_->committer.CheckWritable();
  const uint64_t database_id = snapshot()->GetDatabase(database).id;
  std::unique_ptr<Transaction> transaction(new Transaction(NewId(), database_id, std::move(label)));
  if (transaction->label_.empty()) {
    transaction->label_ = fmt::format("txn_{}", transaction->id_);
  } else {
    parts_->labels.Claim(database_id, transaction->label_, transaction->id_);
    transaction->labels_ = &parts_->labels;
  }
  return transaction;
}

void Catalog::Commit(CatalogChange change, std::span<const Transaction* const> transactions) {
  const std::chrono::sys_seconds now = parts_->labels.Now();
  change.record_->set_unix_seconds(now.time_since_epoch().count());
  for (const Transaction* transaction : transactions) {
    if (transaction->labels_ == nullptr) continue;
    Encode({.database_id = transaction->database_id_,
            .name = transaction->label_,
            .transaction_id = transaction->id_,
            .commit_time = now},
           *change.record_->add_labels());
  }
  if (change.empty() && change.record_->labels().empty()) return;
  parts_->committer.Commit(*change.record_, change.segments_);
}

void Catalog::CreateDatabase(const std::string& name) {
  CatalogChange change;
  change.CreateDatabase(NewId(), name);
  Commit(std::move(change));
}

void Catalog::DropDatabase(const std::string& name, bool force) {
  CatalogChange change;
  change.DropDatabase(name, force);
  Commit(std::move(change));
}

void Catalog::CreateTable(const std::string& database, const std::string& name,
                          TableSchema schema) {
  CatalogChange change;
  change.CreateTable(database, NewTable(name, std::move(schema)));
  Commit(std::move(change));
}

void Catalog::DropTable(const std::string& database, const std::string& name, bool force) {
  CatalogChange change;
  change.DropTable(database, name, force);
  Commit(std::move(change));
}

uint64_t Catalog::inline_bytes() const { return parts_->committer.state()->inline_bytes(); }

}  // namespace thetis
