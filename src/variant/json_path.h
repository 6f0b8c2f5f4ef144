#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "variant/path.h"
#include "variant/variant_view.h"

namespace thetis {

// A path of the JSON functions, such as $.items[0]."unit price". docs/json.md has the syntax.
class JsonPath {
 public:
  // Fails with kInvalidArgument.
  explicit JsonPath(std::string_view text);

  // Whether it may match several values.
  bool has_wildcard() const;
  // The keys that it starts with, and a path for the steps after them: "$" if there are none.
  const Path& leading_keys() const { return leading_keys_; }
  const std::string& rest() const { return rest_; }

  // Adds the values of `document` that it matches.
  void Match(const VariantView& document, std::vector<VariantView>& matches) const;

 private:
  struct Step {
    enum class Kind : uint8_t {
      kMember,
      kElement,
      kElementFromEnd,
      kEveryMember,
      kEveryElement,
      kEveryLevel,
    };
    Kind kind;
    std::string key;
    size_t index = 0;
  };
  class Parser;

  void MatchFrom(size_t step_index, const VariantView& value,
                 std::vector<VariantView>& matches) const;

  Path leading_keys_;
  std::string rest_;
  std::vector<Step> steps_;  // After the leading keys.
};

}  // namespace thetis
