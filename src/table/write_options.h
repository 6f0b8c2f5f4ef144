#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace thetis {

// A set of a table's columns, as bytes with a bit for each.
inline void AddToColumnSet(size_t index, std::string& set) {
  if (set.size() <= index / 8) set.resize((index / 8) + 1);
  set[index / 8] = static_cast<char>(set[index / 8] | (1 << (index % 8)));
}
inline bool ColumnSetContains(std::string_view set, size_t index) {
  return index / 8 < set.size() && ((set[index / 8] >> (index % 8)) & 1) != 0;
}

struct WriteOptions {
  // Which columns of its key's row a written row replaces, in a UNIQUE KEY table.
  //
  // Rows always have every column. One that is not given holds its default, or else NULL even if it
  // is NOT NULL, and is used only if the key is new. The keys, the delete sign and ON UPDATE
  // columns count as given.
  enum class Update : uint8_t {
    kWholeRows,
    kFixedColumns,     // Those in `given_columns`.
    kFlexibleColumns,  // Each row ends in one more column, a STRING that holds its column set.
  };

  // Which partitions lose their rows in the same commit.
  enum class Overwrite : uint8_t {
    kNone,
    kAllowed,  // All that the write may go to.
    kWritten,  // Those that it has rows for.
  };

  Update update = Update::kWholeRows;
  std::string given_columns;
  // Whether a partial update of a key that has no row fails the write.
  bool refuses_new_keys = false;

  // The only partitions that rows may go to. Empty for all but the temporary ones.
  std::vector<std::string> partitions;
  bool partitions_are_temporary = false;

  Overwrite overwrite = Overwrite::kNone;
  // Whether what is overwritten is dropped at once, rather than kept in the recycle bin.
  bool skips_recycle_bin = false;
};

}  // namespace thetis
