#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/query_engine.h"

namespace thetis {

inline constexpr std::string_view kPartialUpdateVariable = "enable_unique_key_partial_update";
inline constexpr std::string_view kNewKeyBehaviorVariable = "partial_update_new_key_behavior";

// One session's system variables. A new object has the global values. Names are in lower case, and
// an unknown one fails with kUnknownVariable.
class Variables {
 public:
  // In order.
  static std::vector<std::string_view> Names();

  const VariableValue& Get(std::string_view name) const;
  // As SHOW VARIABLES prints it.
  std::string GetText(std::string_view name) const;
  // For a switch.
  bool IsOn(std::string_view name) const;
  bool autocommit() const;

  // Fails with kUnsupported unless the value describes what Thetis does. The exception is a
  // collation that ignores case, which changes nothing and returns a warning.
  std::optional<std::string> Set(std::string_view name, const VariableValue& value);
  void Reset(std::string_view name);

 private:
  std::map<std::string_view, VariableValue> changed_;
};

}  // namespace thetis
