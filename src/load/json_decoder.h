#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/error.h"
#include "catalog/schema.h"
#include "load/body_chunk.h"
#include "load/field_mapping.h"

namespace thetis {

class RowBuffer;

// A few of the keys that matched no column.
struct IgnoredKeys {
  void Add(std::string_view key);
  void Add(const IgnoredKeys& other);

  std::vector<std::string> names;
  bool has_more = false;
};

// Where the rows and the table did not meet, which the reply mentions.
struct Matching {
  void Add(const Matching& other);

  IgnoredKeys ignored_keys;
  // With `jsonpaths`, for each column, whether some row had its path.
  std::vector<bool> found;
};

// A row that cannot be loaded. The message gives the cause alone.
class BadRowError : public Error {
 public:
  struct Place {
    size_t row = 0;     // Among the slice's rows.
    size_t offset = 0;  // In the chunk's text: that of the fault if `is_exact`, or else of the row.
    bool is_exact = false;
    const ColumnSchema* column = nullptr;
  };

  BadRowError(ErrorCode code, const std::string& cause, const Place& place)
      : Error(code, cause), place_(place) {}

  const Place& place() const { return place_; }

 private:
  Place place_;
};

// Adds the slice's rows to `out`, checking every byte of them. Throws BadRowError for the first bad
// row, or else for the chunk's flaw if the slice is its last, and then has added nothing.
// Thread-safe.
Matching DecodeJsonRows(const ChunkSlice& slice, const TableSchema& schema,
                        const FieldMapping& mapping, RowBuffer& out);

}  // namespace thetis
