#include "load/json_framing.h"

#include <fmt/format.h>

#include "load/body_chunk.h"

namespace thetis {

size_t SkipIndent(std::string_view line) {
  size_t offset = line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  while (offset < line.size() && IsJsonSpace(line[offset])) ++offset;
  return offset;
}

std::string DescribeUnexpected(std::string_view text, std::string_view expected) {
  return fmt::format("expected {}, but found '{}'", expected, LineExcerpt(text));
}

std::string DescribeNonRow(std::string_view text, JsonFraming framing) {
  if (text.starts_with('[') && framing != JsonFraming::kArrays) {
    return "found an array where a row should be; to load its elements as rows, send the header "
           "'strip_outer_array: true'";
  }
  return DescribeUnexpected(text, "a row, which is a JSON object");
}

}  // namespace thetis
