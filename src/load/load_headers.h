#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Reading a load's headers. An empty header counts as absent, and a malformed one fails with
// kInvalidArgument.
namespace thetis {

// A request's headers, by lower-case name. Those that mean nothing to Stream Load are ignored.
using LoadHeaders = std::map<std::string, std::string, std::less<>>;

std::string_view HeaderValue(const LoadHeaders& headers, std::string_view name);

// The index of the value among `choices`, ignoring case.
std::optional<size_t> HeaderChoice(const LoadHeaders& headers, std::string_view name,
                                   std::initializer_list<std::string_view> choices);
std::optional<bool> HeaderFlag(const LoadHeaders& headers, std::string_view name);
std::optional<int32_t> HeaderNumber(const LoadHeaders& headers, std::string_view name, int32_t min);
// Names with commas between them, each bare or in backticks.
std::vector<std::string> HeaderNames(const LoadHeaders& headers, std::string_view name);

// Removes such a name, and the spaces around it, from the start of `text`, which is part of the
// header `header`. A bare name ends at a comma or an equals sign.
std::string TakeName(std::string_view& text, std::string_view header);

// A header that is accepted only with the value that asks for nothing.
struct IdleHeader {
  std::string_view name;
  std::string_view value;
};

// Fails with kUnsupported if one of `idle` asks for something.
void RefuseHeaders(const LoadHeaders& headers, std::initializer_list<IdleHeader> idle,
                   std::string_view advice);

}  // namespace thetis
