#pragma once

#include "load/body_format.h"
#include "load/field_mapping.h"
#include "load/json_framer.h"

namespace thetis {

class JsonFormat final : public BodyFormat {
 public:
  JsonFormat(const LoadRequest& request, const JsonOptions& options);

  Framer& framer() override { return framer_; }
  const LoadPlan* plan() const override { return &plan_; }
  Matching Decode(const ChunkSlice& slice, RowSink& out) const override;
  std::string Remark(const Matching& matching) const override;

 private:
  JsonFramer framer_;
  const LoadPlan plan_;
  const FieldMapping mapping_;
};

}  // namespace thetis
