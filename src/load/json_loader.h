#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>

#include "load/chunker.h"
#include "load/field_mapping.h"
#include "load/json_decoder.h"
#include "table/table_writer.h"

namespace thetis {

// A body that cannot be loaded. The message says where in it, and why.
class BodyError : public Error {
 public:
  BodyError(ErrorCode code, const std::string& message, uint64_t rows_before)
      : Error(code, message), rows_before_(rows_before) {}

  uint64_t rows_before() const { return rows_before_; }

 private:
  uint64_t rows_before_;
};

// Writes a JSON body to a table as it arrives, decoding it on all cores. For one calling thread.
// After a call has thrown, BodyError for the body's earliest fault, it may only be destroyed.
class JsonLoader {
 public:
  JsonLoader(Storage& storage, const TablePtr& table, const LoadOptions& options);

  // As in Chunker.
  std::span<char> Space() { return chunker_.Space(); }
  void Received(size_t bytes);

  // As in TableWriter.
  uint64_t Finish();
  void Commit(Transaction& transaction) { writer_.Commit(transaction); }

  // After Finish.
  IgnoredKeys ignored_keys() const { return matching().ignored_keys; }
  // The columns whose entry in `jsonpaths` no row had.
  std::vector<std::string> unmatched_columns() const;

 private:
  // What is left of a decoded slice. Adding up those before a fault tells its line.
  struct Summary {
    // The whole chunk's for its last slice, and otherwise empty.
    TextExtent extent;
    uint64_t rows = 0;
    Matching matching;
    // If so, the extent is the chunk's and the rows are the slice's before the fault.
    bool failed = false;
  };

  Matching matching() const;
  void Submit(std::unique_ptr<BodyChunk> chunk);
  void Decode(const ChunkSlice& slice, Summary& summary, RowBuffer& out) const;
  [[noreturn]] void ThrowLocated(const BadRowError& error) const;

  const std::shared_ptr<const TableSchema> schema_;
  const JsonFraming framing_;
  const FieldMapping mapping_;
  const size_t fixed_row_bytes_;
  Chunker chunker_;
  std::deque<Summary> summaries_;
  // Last, so that its running fills end before what they use goes.
  TableWriter writer_;
};

}  // namespace thetis
