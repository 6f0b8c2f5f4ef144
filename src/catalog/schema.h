#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/column_history.h"
#include "types/type.h"
#include "variant/variant_layout.h"

// The numbers of the enums here are stored in the commit log.
namespace thetis {

struct SegmentSchema;

// What happens to a row whose key the table already has.
enum class KeyModel : uint8_t {
  kDuplicate = 0,  // Both are kept.
  kUnique = 1,     // It replaces the other.
  kAggregate = 2,  // Their values are merged, each by its column's Aggregation.
};

// kNone, except for the value columns of an AGGREGATE KEY table.
enum class Aggregation : uint8_t {
  kNone = 0,
  kSum = 1,
  kMin = 2,
  kMax = 3,
  kReplace = 4,
  kReplaceIfNotNull = 5,
  kBitmapUnion = 6,
  kHllUnion = 7,
};

// The hidden columns of a UNIQUE KEY table. They come after all others. Every such table has the
// first, a TINYINT NOT NULL DEFAULT 0; it has the second if it was given a `sequence_type`.
inline constexpr std::string_view kDeleteSignColumn = "__DORIS_DELETE_SIGN__";
inline constexpr std::string_view kSequenceColumn = "__DORIS_SEQUENCE_COL__";

struct ColumnSchema {
  // Names the column in segments. Unique in its table, and never reused.
  uint32_t id = 0;
  std::string name;
  Type type;
  bool nullable = true;
  // What a write that omits the column stores: this text as the column's type, the time of the
  // write (its day, in a DATE), or else NULL.
  std::optional<std::string> default_text;
  bool default_is_now = false;
  std::string comment;
  VariantLayout variant;
  Aggregation aggregation = Aggregation::kNone;
  // Left out of `*`, DESC and a write that lists no columns.
  bool is_hidden = false;
  // ON UPDATE CURRENT_TIMESTAMP, which only a column with default_is_now has.
  bool updates_to_now = false;
  std::optional<int64_t> auto_increment_start;
  // A generated column's expression, over earlier columns. Empty for any other.
  std::string generated_sql;
  ColumnHistory history;

  // The text of the default for a write made at `now`, or nothing for NULL.
  std::optional<std::string> DefaultAt(std::chrono::system_clock::time_point now) const;
  // Whether this is the column that has, or once had, `column_id`.
  bool Continues(uint32_t column_id) const;
};

struct Partitioning {
  enum class Kind : uint8_t { kNone = 0, kRange = 1, kList = 2 };

  Kind kind = Kind::kNone;
  // Indexes into the table's columns.
  std::vector<uint32_t> columns;
  // Whether a write makes the partitions that its rows need.
  bool is_auto = false;
  // For AUTO RANGE: the unit of its date_trunc, in lower case.
  std::string auto_unit;
};

struct TableSchema {
  std::vector<ColumnSchema> columns;
  // Rows are sorted by this many leading columns. May be 0 for kDuplicate.
  uint32_t key_count = 0;
  // Indexes into `columns` of the values that choose a row's bucket. Empty for RANDOM.
  std::vector<uint32_t> hash_columns;
  // For new partitions. With `auto_buckets`, only for those that have none to learn from.
  uint32_t bucket_count = 1;
  std::string comment;
  std::map<std::string, std::string> properties;
  bool auto_buckets = false;
  // Unless kDuplicate, all rows of a key go to one tablet: partition and hash columns are keys.
  KeyModel model = KeyModel::kDuplicate;
  // For kUnique, as indexes into `columns`. Of two rows, the one with the greater sequence wins.
  std::optional<uint32_t> sequence_column;
  std::optional<uint32_t> delete_sign_column;
  Partitioning partitioning;
  // Greater than every column id that the table has had.
  uint32_t next_column_id = 0;

  // The index of the column with this name, ignoring case.
  std::optional<size_t> FindColumn(std::string_view name) const;
  bool has_one_row_per_key() const { return model != KeyModel::kDuplicate; }
};

SegmentSchema SegmentSchemaOf(const TableSchema& table);

}  // namespace thetis
