#include "table/auto_partitions.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <utility>

#include "base/error.h"
#include "table/partition_key.h"
#include "table/period.h"

namespace thetis {
namespace {

constexpr size_t kMaxPlainNameLength = 50;

// Letters and digits stand for themselves and other characters by their numbers. The length
// follows.
void AppendToName(const std::string& text, std::string& name) {
  const std::u32string code_points = boost::locale::conv::utf_to_utf<char32_t>(text);
  for (const uint32_t code_point : code_points) {
    if (code_point < 0x80 && absl::ascii_isalnum(code_point)) {
      name.push_back(static_cast<char>(code_point));
    } else {
      name += fmt::format("{:x}", code_point);
    }
  }
  name += std::to_string(code_points.size());
}

// A long name ends in what Java's String.hashCode gives for the whole of it.
std::string Shorten(const std::string& name) {
  uint32_t hash = 0;
  for (const char c : name) hash = (hash * 31) + c;
  return fmt::format("{}_{:x}", name.substr(0, kMaxPlainNameLength), hash);
}

}  // namespace

PartitionPtr PendingPartitions::Make(uint64_t table_id, PartitionSpec spec) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(made_, [](const auto& entry) {
    return std::ranges::all_of(entry.second, &std::weak_ptr<const Partition>::expired);
  });
  auto& made = made_[table_id];
  PartitionPtr held;
  while (!made.empty() && (held = made.front().lock()) == nullptr) made.pop_front();
  if (held) spec.bucket_count = held->tablets.size();
  // A write holds its partitions until they are committed, so one that was not seen above is here.
  if (const TablePtr latest = catalog_.snapshot()->FindTable(table_id)) {
    if (const PartitionPtr committed = FindPartitionWith(spec.bounds, latest->partitions)) {
      spec.bucket_count = committed->tablets.size();
      return MakePartition(std::move(spec), catalog_);
    }
  }
  PartitionPtr partition = MakePartition(std::move(spec), catalog_);
  made.push_back(partition);
  return partition;
}

AutoPartitionMaker::AutoPartitionMaker(PendingPartitions& pending, const Table& table)
    : pending_(pending), table_(table), bucket_count_(BucketsForNewPartition(table)) {
  table.ForEachPartition([&](const Partition& partition) {
    names_.insert(partition.name);
    tablet_count_ += partition.tablets.size();
  });
}

PartitionPtr AutoPartitionMaker::MakeFor(const PartitionKey& key) {
  if (++made_count_ > kMaxAutoPartitionsPerWrite) {
    Fail(ErrorCode::kLimitExceeded,
         "A write makes at most {} partitions, and this one needs more in table '{}'. Write the "
         "rows in parts, or use wider partitions.",
         kMaxAutoPartitionsPerWrite, table_.name);
  }
  tablet_count_ += bucket_count_;
  CheckPartitionLimits(table_.name, names_.size() + 1, tablet_count_);
  const bool is_range = table_.schema->partitioning.kind == Partitioning::Kind::kRange;
  PartitionSpec spec = is_range ? RangeAround(key) : ListOf(key);
  // Different values can spell the same name, and a user may have taken it.
  const std::string usual_name = spec.name;
  for (int attempt = 2; !names_.insert(spec.name).second; ++attempt) {
    spec.name = fmt::format("{}_{}", usual_name, attempt);
  }
  return pending_.Make(table_.id, std::move(spec));
}

// The key's period, less what the table's partitions on either side of the key cover.
PartitionSpec AutoPartitionMaker::RangeAround(const PartitionKey& key) const {
  const TableSchema& schema = *table_.schema;
  const Type& type = PartitionColumn(schema, 0).type;
  const Period period = *FindPeriod(schema.partitioning.auto_unit);
  const absl::CivilSecond start = StartOfPeriod(TimeOf(key.front(), type), period);
  PartitionBounds bounds{.low = {BoundAt(start, type)},
                         .high = {BoundAt(AddPeriods(start, period, 1), type)}};
  const std::vector<PartitionPtr>& others = table_.partitions;
  const size_t next = FirstRangeEndingAfter(key, others);
  if (next > 0) bounds.low = std::max(bounds.low, others[next - 1]->bounds->high);
  if (next < others.size()) bounds.high = std::min(bounds.high, others[next]->bounds->low);
  return {.name = "p" + PeriodLabel(TimeOf(bounds.low.front(), type), Period::kSecond),
          .bounds = std::move(bounds),
          .bucket_count = bucket_count_};
}

PartitionSpec AutoPartitionMaker::ListOf(const PartitionKey& key) const {
  const TableSchema& schema = *table_.schema;
  std::string name = "p";
  for (size_t i = 0; i < key.size(); ++i) {
    if (key[i].kind == BoundValue::Kind::kNull) {
      name += 'X';
      continue;
    }
    const std::string text = BoundText(key[i], PartitionColumn(schema, i).type);
    if (i == 0 && text.starts_with('-')) name += '_';
    AppendToName(text, name);
  }
  return {.name = name.size() > kMaxPlainNameLength ? Shorten(name) : name,
          .bounds = {.values = {key}},
          .bucket_count = bucket_count_};
}

}  // namespace thetis
