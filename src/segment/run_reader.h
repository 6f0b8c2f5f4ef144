#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "segment/chunk_source.h"
#include "segment/column_reader.h"
#include "segment/encoding/leaf_page.h"
#include "segment/page_list.h"
#include "segment/path_directory.h"

namespace thetis {

// Reads an ordinary column, or the leaves of a materialized path cast to a type. It reads no row
// set and no page until it must.
class RunReader final : public SparseReader {
 public:
  // For an ordinary column.
  RunReader(const ChunkSource& source, const Type& type);
  // For a path.
  RunReader(const ChunkSource& source, const Run& run, const Type& type);

  RowList PresentRows() override;
  std::optional<size_t> RenumberPresentRows() override;
  RowList Prune(const ValueRange& range, RowList rows) override;
  RowList PageAround(size_t row, RowList rows) override;

 private:
  void AppendValues(RowList places, Column& out) override;
  const std::vector<Page>& pages();
  void DecodePage(const Page& page, bool read_ahead, Column& out);

  BlockReader reader_;
  Run run_;
  size_t stripe_rows_;
  bool holds_leaves_ = true;

  Buffer<StripeRow> present_;
  Buffer<StripeRow> pruned_;
  std::vector<Page> pages_;
  LeafPage leaves_;
  // The last page of which only some values were wanted.
  const Page* decoded_page_ = nullptr;
  Column decoded_;
};

}  // namespace thetis
