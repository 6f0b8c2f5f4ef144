#pragma once

#include "load/framer.h"
#include "load/json_framing.h"
#include "load/row_scanner.h"

namespace thetis {

class JsonFramer final : public Framer {
 public:
  explicit JsonFramer(JsonFraming framing) : framing_(framing), scanner_(framing) {}

  size_t Scan(BodyChunk& chunk) override;
  void ScanLast(BodyChunk& chunk) override;
  std::string_view line_end() const override { return "\n"; }
  bool rows_start_lines() const override { return framing_ == JsonFraming::kLines; }

 private:
  const JsonFraming framing_;
  RowScanner scanner_;
  bool at_body_start_ = true;
};

}  // namespace thetis
