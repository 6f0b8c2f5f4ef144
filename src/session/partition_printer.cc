#include "session/partition_printer.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <vector>

#include "sql/lexer.h"
#include "table/partition_key.h"

namespace thetis {
namespace {

std::string PrintKey(const PartitionKey& key, const TableSchema& schema) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < key.size(); ++i) {
    const std::string text = BoundText(key[i], PartitionColumn(schema, i).type);
    parts.push_back(key[i].kind == BoundValue::Kind::kValue ? QuoteString(text) : text);
  }
  return absl::StrCat("(", absl::StrJoin(parts, ", "), ")");
}

std::string PrintValues(const PartitionBounds& bounds, const TableSchema& schema) {
  if (!bounds.values.empty()) {
    const auto append = [&](std::string* out, const PartitionKey& key) {
      const std::string tuple = PrintKey(key, schema);
      *out += key.size() == 1 ? tuple.substr(1, tuple.size() - 2) : tuple;
    };
    return absl::StrCat("IN (", absl::StrJoin(bounds.values, ", ", append), ")");
  }
  if (bounds.low == PartitionKey(bounds.low.size())) {
    return "LESS THAN " + PrintKey(bounds.high, schema);
  }
  return absl::StrCat("[", PrintKey(bounds.low, schema), ", ", PrintKey(bounds.high, schema), ")");
}

std::string PrintColumns(const TableSchema& schema) {
  const Partitioning& partitioning = schema.partitioning;
  std::string names = absl::StrJoin(partitioning.columns, ", ", [&](std::string* out, uint32_t i) {
    *out += QuoteName(schema.columns[i].name);
  });
  if (partitioning.auto_unit.empty()) return names;
  return absl::StrCat("date_trunc(", names, ", ", QuoteString(partitioning.auto_unit), ")");
}

}  // namespace

std::string PrintPartitionBy(const Table& table) {
  const TableSchema& schema = *table.schema;
  const Partitioning& partitioning = schema.partitioning;
  if (partitioning.kind == Partitioning::Kind::kNone) return "";
  const auto append = [&](std::string* out, const PartitionPtr& partition) {
    absl::StrAppend(out, "\n  PARTITION ", QuoteName(partition->name), " VALUES ",
                    PrintValues(*partition->bounds, schema));
    if (partition->tablets.size() != schema.bucket_count) {
      absl::StrAppend(out, " BUCKETS ", partition->tablets.size());
    }
  };
  return absl::StrCat(partitioning.is_auto ? "\nAUTO " : "\n", "PARTITION BY ",
                      partitioning.kind == Partitioning::Kind::kRange ? "RANGE(" : "LIST(",
                      PrintColumns(schema), ") (", absl::StrJoin(table.partitions, ",", append),
                      table.partitions.empty() ? ")" : "\n)");
}

}  // namespace thetis
