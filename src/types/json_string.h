#pragma once

#include <string>
#include <string_view>

namespace thetis {

// Prints UTF-8 `text` as a JSON string, with its quotes.
void AppendJsonString(std::string_view text, std::string& out);

// Sets `text` to what a JSON string, with its quotes, holds. False if it is malformed.
bool DecodeJsonString(std::string_view quoted, std::string& text);

}  // namespace thetis
