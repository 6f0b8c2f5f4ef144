#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "types/type.h"

namespace thetis {

// How to read a column from segments that were written before it was added or widened.
struct ColumnHistory {
  struct Former {
    uint32_t id = 0;
    Type type;
  };

  // A column takes a new id with each new type. These are the earlier ones, oldest first. Values
  // stored under one are cast to each later type in turn, which must never fail.
  std::vector<Former> formers;
  // What rows from before the column was added hold: this text as its first type, or else NULL.
  std::optional<std::string> backfill_text;
};

}  // namespace thetis
