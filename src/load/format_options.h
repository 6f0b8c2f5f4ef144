#pragma once

#include <variant>

#include "load/load_options.h"

namespace thetis {

// Reads `format` and the headers that belong to one format.
std::variant<CsvDialect, JsonOptions> ParseFormat(const LoadHeaders& headers);

}  // namespace thetis
