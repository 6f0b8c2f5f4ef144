#include "load/json_framer.h"

#include <utility>

namespace thetis {
namespace {

size_t ScanLines(BodyChunk& chunk) {
  const std::string_view text = chunk.text.bytes();
  size_t start = 0;
  uint32_t line = 0;
  for (size_t end = 0; (end = text.find('\n', start)) != std::string_view::npos; start = end + 1) {
    start += SkipIndent(text.substr(start, end - start));
    if (start < end) {
      chunk.rows.push_back({.offset = static_cast<uint32_t>(start),
                            .size = static_cast<uint32_t>(end - start),
                            .line = line});
    }
    ++line;
  }
  chunk.extent = {.line_breaks = line};
  if (start > 0) return start;

  // A long line is not worth waiting for if it cannot be a row.
  const size_t indent = SkipIndent(text);
  if (indent < text.size() && text[indent] != '{') {
    chunk.flaw = {.offset = indent,
                  .cause = DescribeNonRow(text.substr(indent), JsonFraming::kLines)};
  }
  return 0;
}

}  // namespace

size_t JsonFramer::Scan(BodyChunk& chunk) {
  if (std::exchange(at_body_start_, false)) chunk.flaw = CheckEncoding(chunk.text.bytes());
  if (chunk.flaw) return 0;
  if (framing_ == JsonFraming::kLines) return ScanLines(chunk);
  const size_t finished = scanner_.Scan(chunk);
  chunk.extent = TextExtent::Of(chunk.text.bytes().substr(0, finished));
  return finished;
}

void JsonFramer::ScanLast(BodyChunk& chunk) {
  if (framing_ == JsonFraming::kLines) chunk.text.push_back('\n');
  Scan(chunk);
  if (framing_ != JsonFraming::kLines) scanner_.End(chunk);
}

}  // namespace thetis
