#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "query/query_engine.h"

namespace thetis {

// A number that SET GLOBAL changes for the whole server, until it stops.
struct ServerSetting {
  // Checks the value, or takes the default if there is none, and returns what makes the change.
  std::function<void()> PrepareChange(Storage& storage,
                                      const std::optional<VariableValue>& value) const;

  std::string_view name;
  int64_t min;
  int64_t max;
  int64_t (*get_default)();
  int64_t (*get)(Storage&);
  void (*set)(Storage&, int64_t);
};

std::span<const ServerSetting> ServerSettings();
// Null if there is none. The name is in lower case.
const ServerSetting* FindServerSetting(std::string_view name);

}  // namespace thetis
