#pragma once

#include <cstddef>
#include <optional>

#include "base/buffer.h"
#include "segment/encoding/row_set.h"
#include "types/column.h"
#include "types/value_range.h"

namespace thetis {

// Reads one column of a scan from one stripe.
class ColumnReader {
 public:
  virtual ~ColumnReader() = default;

  // Every row that is not NULL, and perhaps others. It lasts as long as the reader.
  virtual RowList PresentRows() = 0;

  // Instead of any other use of row numbers: renumbers PresentRows from 0, if that saves reading
  // them, and returns how many there are.
  virtual std::optional<size_t> RenumberPresentRows() { return std::nullopt; }

  // Those of `rows` that zone maps do not rule out for `range`, which admits no NULL. The result
  // is part of `rows` or lasts as long as the reader.
  virtual RowList Prune(const ValueRange& /*range*/, RowList rows) { return rows; }

  // Those of the consecutive `rows` that lie in one page with `row`, which is among them.
  virtual RowList PageAround(size_t /*row*/, RowList rows) { return rows; }

  // Fills the empty column `out` with the values of `rows`. Successive calls ask for later rows.
  virtual void Read(RowList rows, Column& out) = 0;
};

// Serves reads of any rows from the values of the rows that have one.
class SparseReader : public ColumnReader {
 public:
  void Read(RowList rows, Column& out) final;

 protected:
  // Appends the values of the present rows with these places in PresentRows.
  virtual void AppendValues(RowList places, Column& out) = 0;

  // Appends rows `places` of `values`, which starts at place `first`.
  static void Gather(const Column& values, size_t first, RowList places, Column& out);

 private:
  Buffer<StripeRow> places_;
  Buffer<StripeRow> positions_;
};

}  // namespace thetis
