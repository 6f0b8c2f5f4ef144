#include "load/body_format.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>

namespace thetis {

void IgnoredNames::Add(std::string_view name) {
  constexpr size_t kMaxNames = 5;
  if (has_more) return;
  std::string excerpt = Excerpt(name);
  if (std::ranges::contains(names, excerpt)) return;
  has_more = names.size() == kMaxNames;
  if (!has_more) names.push_back(std::move(excerpt));
}

void IgnoredNames::Add(const IgnoredNames& other) {
  for (const std::string& name : other.names) Add(name);
  has_more |= other.has_more;
}

std::string IgnoredNames::Describe(std::string_view subject) const {
  if (names.empty()) return {};
  return fmt::format("{} that match no column were ignored: `{}`{}.", subject,
                     absl::StrJoin(names, "`, `"), has_more ? " and others" : "");
}

void Matching::Add(const Matching& other) {
  ignored_keys.Add(other.ignored_keys);
  found.resize(std::max(found.size(), other.found.size()));
  for (size_t column = 0; column < other.found.size(); ++column) {
    if (other.found[column]) found[column] = true;
  }
}

}  // namespace thetis
