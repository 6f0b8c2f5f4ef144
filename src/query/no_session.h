#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "query/query_engine.h"

namespace thetis::query {

// Stands in for the session of an expression that has none.
class NoSession final : public SessionInfo {
 public:
  // `inputs` names what the expression may use, for errors.
  explicit NoSession(std::string_view inputs) : inputs_(inputs) {}

  [[noreturn]] void FailDependingOn(std::string_view what) const {
    Fail(ErrorCode::kInvalidArgument,
         "Its expression may depend only on {}, and this depends on {}.", inputs_, what);
  }

  std::string_view current_database() const override { FailDependingOn("the session"); }
  std::string current_user() const override { FailDependingOn("the session"); }
  uint64_t connection_id() const override { FailDependingOn("the session"); }
  VariableValue GetSystemVariable(std::string_view /*name*/, bool /*global*/) const override {
    FailDependingOn("a system variable");
  }

 private:
  std::string_view inputs_;
};

}  // namespace thetis::query
