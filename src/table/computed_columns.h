#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "catalog/snapshot.h"
#include "table/generated_column.h"
#include "table/write_options.h"

namespace thetis {

class RowBuffer;
class Storage;

// Fills in the AUTO_INCREMENT and generated columns of one write's rows. Thread-safe.
class ComputedColumns {
 public:
  // The table and the options outlive it.
  ComputedColumns(Storage& storage, const Table& table, const WriteOptions& options);

  // Completes the rows from `first_row` on. Throws RowError, which counts rows from there.
  void Fill(RowBuffer& buffer, size_t first_row);

  // The lowest AUTO_INCREMENT value that Fill has made.
  std::optional<int64_t> first_id() const;

 private:
  struct Rows {
    RowBuffer& buffer;
    size_t begin;
    size_t end;
  };

  void Number(const Rows& rows);
  void CompleteColumnSets(const Rows& rows) const;
  void Generate(const GeneratedColumn& generated, const Rows& rows) const;
  bool MayBeNull(size_t column, RowBuffer& buffer, size_t row) const;

  Storage& storage_;
  uint64_t table_id_;
  const TableSchema& schema_;
  const WriteOptions& options_;
  std::optional<size_t> numbered_column_;
  // Null if the table has none.
  std::shared_ptr<const GeneratedColumns> generated_;
  std::atomic<int64_t> first_id_ = INT64_MAX;
};

}  // namespace thetis
