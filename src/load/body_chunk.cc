#include "load/body_chunk.h"

namespace thetis {

TextExtent TextExtent::Of(std::string_view text, std::string_view line_end) {
  TextExtent extent;
  for (size_t end = 0; (end = text.find(line_end)) != std::string_view::npos;) {
    text.remove_prefix(end + line_end.size());
    ++extent.line_breaks;
  }
  extent.last_line_bytes = text.size();
  return extent;
}

TextExtent& TextExtent::operator+=(const TextExtent& next) {
  line_breaks += next.line_breaks;
  last_line_bytes = next.last_line_bytes + (next.line_breaks == 0 ? last_line_bytes : 0);
  return *this;
}

std::optional<BodyChunk::Flaw> CheckEncoding(std::string_view body) {
  const std::string_view start = body.substr(0, 2);
  if (start == "\x1F\x8B") {
    return BodyChunk::Flaw{.cause = "the body is compressed with gzip; send it uncompressed"};
  }
  if (start == "\xFF\xFE" || start == "\xFE\xFF" || start.contains('\0')) {
    return BodyChunk::Flaw{
        .cause = "the body looks like UTF-16; convert it to UTF-8, for example with iconv"};
  }
  return std::nullopt;
}

std::string LineExcerpt(std::string_view text) {
  return Excerpt(text.substr(0, text.find_first_of("\r\n")));
}

}  // namespace thetis
