#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "load/body_format.h"
#include "load/chunker.h"
#include "load/row_origins.h"
#include "table/table_writer.h"

namespace thetis {

class RowError;

// A body that cannot be loaded. The message says where in it, and why.
class BodyError : public Error {
 public:
  BodyError(ErrorCode code, const std::string& message, uint64_t rows_before)
      : Error(code, message), rows_before_(rows_before) {}

  uint64_t rows_before() const { return rows_before_; }

 private:
  uint64_t rows_before_;
};

// Writes a body to a table as it arrives, decoding it on all cores. For one calling thread. After a
// call has thrown, BodyError for the body's earliest fault, it may only be destroyed.
class Loader {
 public:
  struct Outcome {
    uint64_t body_rows = 0;
    // Those that `where` selected.
    uint64_t written_rows = 0;
    // As in BodyFormat.
    std::string remark;
  };

  explicit Loader(LoadRequest request);

  // As in Chunker.
  std::span<char> Space() { return chunker_.Space(); }
  void Received(size_t bytes);

  // As in TableWriter.
  Outcome Finish();
  void Commit(const Transaction& transaction) { writer_->Commit(transaction); }

 private:
  // What comes before a chunk in the body.
  struct Start {
    TextExtent text;
    uint64_t rows = 0;
  };
  // What is left of a decoded slice.
  struct Summary {
    Matching matching;
    // For each written row, its line if rows start lines, and else its row. These count from 0.
    RowOrigins origins;
    uint64_t rows_before = 0;
  };

  void Submit(std::unique_ptr<BodyChunk> chunk);
  void SubmitSlices(std::unique_ptr<BodyChunk> chunk);
  void Decode(const ChunkSlice& slice, const Start& start, Summary& summary, RowBuffer& out) const;
  BodyError Locate(const BadRowError& error, const ChunkSlice& slice, const Start& start) const;
  BodyError Locate(const RowError& error) const;

  const LoadRequest request_;
  const std::unique_ptr<BodyFormat> format_;
  Framer& framer_;
  Chunker chunker_;
  Start next_;
  std::deque<Summary> summaries_;
  // Made once there is a plan. Last, so that its running fills end before what they use goes.
  std::optional<TableWriter> writer_;
};

}  // namespace thetis
