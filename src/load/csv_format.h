#pragma once

#include <cstddef>
#include <optional>

#include "load/body_format.h"
#include "load/csv_framer.h"

namespace thetis {

class CsvFormat final : public BodyFormat {
 public:
  // Both must outlive it.
  CsvFormat(const LoadRequest& request, const CsvDialect& dialect);

  Framer& framer() override { return framer_; }
  const LoadPlan* plan() const override { return plan_ ? &*plan_ : nullptr; }
  void Prepare(BodyChunk& chunk) override;
  Matching Decode(const ChunkSlice& slice, RowSink& out) const override;
  std::string Remark(const Matching& matching) const override;

 private:
  bool IsBlank(std::string_view row) const;

  const LoadRequest& request_;
  const CsvDialect& dialect_;
  CsvFramer framer_;
  std::optional<LoadPlan> plan_;
  size_t heading_rows_left_;
};

}  // namespace thetis
