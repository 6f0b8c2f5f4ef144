#include "segment/path_filter.h"

#include <array>

#include "segment/encoding/byte_io.h"

namespace thetis {
namespace {

using Line = std::array<uint64_t, 8>;

size_t LineOf(uint64_t hash, size_t line_count) { return ((hash >> 32) * line_count) >> 32; }

// A hash has one bit in each word of its line.
unsigned BitOf(uint64_t hash, size_t word) {
  return ((hash * 0x9E3779B97F4A7C15) >> (16 + (6 * word))) & 63;
}

// Looks at the line's first `kWords`.
template <size_t kWords = Line().size()>
bool LineHas(const char* line, uint64_t hash) {
  uint64_t all = 1;
  for (size_t word = 0; word < kWords; ++word) {
    all &= LoadFixed<uint64_t>(line + (word * sizeof(uint64_t))) >> BitOf(hash, word);
  }
  return all != 0;
}

}  // namespace

void EncodePathFilter(std::span<const uint64_t> hashes, size_t bits_per_hash, Bytes& out) {
  constexpr size_t kLineBits = sizeof(Line) * 8;
  Buffer<Line> lines;
  lines.assign(((hashes.size() * bits_per_hash) + kLineBits - 1) / kLineBits, {});
  for (const uint64_t hash : hashes) {
    Line& line = lines[LineOf(hash, lines.size())];
    for (size_t word = 0; word < line.size(); ++word)
      line[word] |= uint64_t{1} << BitOf(hash, word);
  }
  out.append(lines.bytes());
}

bool PathFilterMayContain(BlockReader& reader, Extent filter, uint64_t hash) {
  if (filter.size == 0) return false;
  const size_t offset = LineOf(hash, filter.size / sizeof(Line)) * sizeof(Line);
  return LineHas(reader.Read(filter.Part(offset, sizeof(Line))).data(), hash);
}

bool PathFilterMayContain(std::string_view filter, uint64_t hash) {
  const size_t line_count = filter.size() / sizeof(Line);
  return line_count > 0 && LineHas(filter.data() + (LineOf(hash, line_count) * sizeof(Line)), hash);
}

// Three words rule out most hashes. With no branch on them, the reads of many lines overlap.
void SiftThroughPathFilter(std::string_view filter, std::span<const uint64_t> hashes,
                           std::span<const uint32_t> positions, Buffer<uint32_t>& passed) {
  const size_t line_count = filter.size() / sizeof(Line);
  passed.resize(line_count == 0 ? 0 : positions.size());
  const auto sift = [&](std::span<const uint32_t> candidates, const auto& has) {
    size_t count = 0;
    for (const uint32_t position : candidates) {
      const uint64_t hash = hashes[position];
      passed[count] = position;
      count += has(filter.data() + (LineOf(hash, line_count) * sizeof(Line)), hash) ? 1 : 0;
    }
    passed.resize(count);
  };
  sift(positions.first(passed.size()),
       [](const char* line, uint64_t hash) { return LineHas<3>(line, hash); });
  sift(passed, [](const char* line, uint64_t hash) { return LineHas(line, hash); });
}

}  // namespace thetis
