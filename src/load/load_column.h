#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "types/column.h"

namespace thetis {

// A column that a load fills, with the rules for its values in that load.
struct LoadColumn {
  // Adds `rows` rows to `out` that hold the default. Not for a VARIANT that is shredded.
  void AddDefaults(size_t rows, Column& out) const;

  std::string name;
  Type type;
  bool takes_null = true;
  // What a row without a value takes. Nothing stands for NULL.
  std::optional<std::string> default_text;
  // The cause for which such a row fails instead, unless empty.
  std::string_view absence_refusal;
};

}  // namespace thetis
