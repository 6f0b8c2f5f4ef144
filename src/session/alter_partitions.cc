#include "session/alter_partitions.h"

#include <algorithm>
#include <span>
#include <utility>

#include "query/query_engine.h"
#include "session/key_builder.h"
#include "session/partition_builder.h"
#include "session/partition_policy.h"
#include "session/properties.h"
#include "session/schema_builder.h"
#include "session/table_properties.h"
#include "table/partition_layout.h"
#include "table/storage.h"
#include "table/table_lock.h"
#include "table/table_writer.h"

namespace thetis {
namespace {

// The rows that some partitions take, in a form that does not depend on where they are cut.
std::vector<PartitionKey> Coverage(std::span<const PartitionPtr> partitions) {
  std::vector<PartitionKey> keys;
  for (const PartitionPtr& partition : partitions) {
    const PartitionBounds& bounds = *partition->bounds;
    if (bounds.values.empty()) keys.insert(keys.end(), {bounds.low, bounds.high});
    keys.insert(keys.end(), bounds.values.begin(), bounds.values.end());
  }
  std::ranges::sort(keys);
  // A key that is there twice is where two ranges meet.
  std::vector<PartitionKey> coverage;
  for (PartitionKey& key : keys) {
    if (!coverage.empty() && coverage.back() == key) {
      coverage.pop_back();
    } else {
      coverage.push_back(std::move(key));
    }
  }
  return coverage;
}

struct ReplaceOptions {
  explicit ReplaceOptions(std::span<const ast::Property> properties) {
    for (const auto& [key, value] : CollectProperties(properties)) {
      if (key == "strict_range") {
        is_strict = ParseBooleanProperty(key, value);
      } else if (key == "use_temp_partition_name") {
        uses_temporary_names = ParseBooleanProperty(key, value);
      } else {
        Fail(ErrorCode::kInvalidArgument,
             "REPLACE PARTITION takes 'strict_range' and 'use_temp_partition_name', not '{}'.",
             Excerpt(key));
      }
    }
  }

  bool is_strict = true;
  bool uses_temporary_names = false;
};

// Checks each clause against the table as the earlier ones leave it, and gathers the edits.
class PartitionEditor {
 public:
  PartitionEditor(const Table& table, StatementContext& context)
      : table_(table),
        layout_(table),
        is_dynamic_(PartitionPolicyOf(*table.schema).is_dynamic()),
        context_(context) {}

  void Commit() {
    if (!change_.empty()) context_.catalog.Commit(std::move(change_));
  }

  void operator()(const ast::AddPartition& add) {
    if (!add.is_temporary) CheckNotDynamic();
    if (add.distribution) CheckSameColumns(*add.distribution);
    const bool gives_count = add.distribution && add.distribution->bucket_count;
    const uint32_t bucket_count = gives_count ? CheckBucketCount(*add.distribution->bucket_count)
                                              : BucketsForNewPartition(table_);
    if (add.distribution && add.distribution->auto_buckets && !table_.schema->auto_buckets) {
      Fail(ErrorCode::kInvalidArgument,
           "BUCKETS AUTO is set for a whole table, with MODIFY DISTRIBUTION. Give a number here.");
    }
    const PartitionBuilder builder{.schema = *table_.schema,
                                   .layout = layout_,
                                   .is_temporary = add.is_temporary,
                                   .warnings = context_.warnings};
    for (PartitionSpec& spec : builder.Build(add.definition, bucket_count)) {
      PartitionPtr partition = MakePartition(std::move(spec), context_.catalog);
      change_.AddPartition(table_.id, *partition, add.is_temporary);
      InsertInOrder(std::move(partition), List(add.is_temporary));
    }
  }

  void operator()(const ast::DropPartition& drop) {
    if (!drop.is_temporary) CheckNotDynamic();
    Tolerate(drop.if_exists, ErrorCode::kUnknownPartition,
             [&] { Drop(Get(drop.name, drop.is_temporary), drop.is_temporary, drop.force); });
  }

  void operator()(const ast::ReplacePartitions& replace) {
    const ReplaceOptions options(replace.properties);
    const auto replaced = GetPartitions(table_, replace.names, false);
    const auto temporary = GetPartitions(table_, replace.temporary_names, true);
    const bool is_range = table_.schema->partitioning.kind == Partitioning::Kind::kRange;
    if ((options.is_strict || !is_range) && Coverage(replaced) != Coverage(temporary)) {
      Fail(ErrorCode::kInvalidArgument,
           "The temporary partitions must take exactly the values of those that they replace. {}",
           is_range ? "Make the ranges match, or set 'strict_range' to false."
                    : "Make the lists match.");
    }
    const bool keeps_names = !options.uses_temporary_names && replaced.size() == temporary.size();
    for (const PartitionPtr& partition : replaced) Drop(partition, false, replace.force);
    for (size_t i = 0; i < temporary.size(); ++i) {
      Move(temporary[i], true, (keeps_names ? replaced : temporary)[i]->name);
    }
  }

  void operator()(const ast::RenamePartition& rename) {
    layout_.CheckNameIsFree(rename.new_name);
    Move(Get(rename.name, false), false, rename.new_name);
  }

  void operator()(const ast::Distribution& distribution) {
    CheckSameColumns(distribution);
    if (!distribution.bucket_count && !distribution.auto_buckets) {
      Fail(ErrorCode::kInvalidArgument, "MODIFY DISTRIBUTION needs BUCKETS and a number or AUTO.");
    }
    TableSchema schema = *table_.schema;
    schema.auto_buckets = distribution.auto_buckets;
    if (!schema.auto_buckets) schema.properties.erase(kPartitionSizeProperty);
    schema.bucket_count = CountBuckets(distribution, schema.properties);
    change_.SetSchema(table_.id, schema);
    table_.SetSchema(std::move(schema));
  }

 private:
  std::vector<PartitionPtr>& List(bool is_temporary) {
    return is_temporary ? table_.temporary_partitions : table_.partitions;
  }

  PartitionPtr Get(const std::string& name, bool is_temporary) const {
    return GetPartitions(table_, {&name, 1}, is_temporary).front();
  }

  void Take(const PartitionPtr& partition, bool is_temporary) {
    layout_.Remove(*partition, is_temporary);
    std::erase(List(is_temporary), partition);
  }

  void Drop(const PartitionPtr& partition, bool is_temporary, bool force) {
    Take(partition, is_temporary);
    change_.DropPartition(table_.id, partition->id, force);
  }

  // To the partitions that are not temporary.
  void Move(const PartitionPtr& partition, bool is_temporary, const std::string& name) {
    Take(partition, is_temporary);
    const auto moved = std::make_shared<Partition>(*partition);
    moved->name = name;
    layout_.Add(SpecOf(*moved), false);
    InsertInOrder(moved, table_.partitions);
    change_.MovePartition(table_.id, partition->id, name, false);
  }

  void CheckNotDynamic() const {
    if (is_dynamic_) {
      Fail(ErrorCode::kInvalidArgument,
           "Table '{}' adds and drops its own dynamic partitions. First set "
           "'dynamic_partition.enable' to false.",
           table_.name);
    }
  }

  void CheckSameColumns(const ast::Distribution& distribution) const {
    const TableSchema& schema = *table_.schema;
    const auto index_of = [&](const std::string& name) {
      return FindColumnIn("DISTRIBUTED BY", schema, name);
    };
    const bool columns_match =
        distribution.columns.empty() ||
        std::ranges::equal(distribution.columns, schema.hash_columns, {}, index_of);
    if (distribution.is_hash == schema.hash_columns.empty() || !columns_match) {
      Fail(ErrorCode::kInvalidArgument,
           "Only the number of buckets can differ. Repeat the DISTRIBUTED BY of SHOW CREATE TABLE "
           "{}.",
           table_.name);
    }
  }

  Table table_;
  PartitionLayout layout_;
  bool is_dynamic_;
  StatementContext& context_;
  CatalogChange change_;
};

}  // namespace

void Apply(const ast::AlterPartitions& alter, StatementContext& context) {
  const TableLock lock(context.storage, context.GetTable(alter.table)->id,
                       [&] { return context.runner.cancelled(); });
  const TablePtr table = lock.table();
  if (table->schema->partitioning.kind == Partitioning::Kind::kNone) {
    Fail(ErrorCode::kInvalidArgument,
         "Table '{}' is not partitioned. Create one with PARTITION BY, and copy the rows.",
         table->name);
  }
  PartitionEditor editor(*table, context);
  for (const ast::PartitionClause& clause : alter.clauses) {
    context.ThrowIfCancelled();
    std::visit(editor, clause);
  }
  editor.Commit();
}

void Apply(const ast::Truncate& truncate, StatementContext& context) {
  TableWriter writer(context.storage, context.GetTable(truncate.table),
                     {.partitions = truncate.partitions,
                      .overwrite = WriteOptions::Overwrite::kAllowed,
                      .skips_recycle_bin = truncate.force});
  writer.Finish();
  writer.Commit(*context.catalog.Begin(context.OrCurrent(truncate.table.database), ""));
}

}  // namespace thetis
