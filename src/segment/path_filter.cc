#include "segment/path_filter.h"

#include <algorithm>
#include <array>

#include "segment/encoding/byte_io.h"

namespace thetis {
namespace {

using Line = std::array<uint64_t, 8>;

size_t LineOf(uint64_t hash, size_t line_count) { return ((hash >> 32) * line_count) >> 32; }

// One bit in each word of the line.
Line BitsOf(uint64_t hash) {
  const uint64_t mixed = hash * 0x9E3779B97F4A7C15;
  Line bits;
  for (size_t word = 0; word < bits.size(); ++word) {
    bits[word] = uint64_t{1} << ((mixed >> (16 + (6 * word))) & 63);
  }
  return bits;
}

bool LineHas(const char* stored, uint64_t hash) {
  const auto line = LoadFixed<Line>(stored);
  const Line bits = BitsOf(hash);
  uint64_t missing = 0;
  for (size_t word = 0; word < bits.size(); ++word) missing |= bits[word] & ~line[word];
  return missing == 0;
}

}  // namespace

void EncodePathFilter(std::span<const uint64_t> hashes, size_t bits_per_hash, Bytes& out) {
  constexpr size_t kLineBits = sizeof(Line) * 8;
  Buffer<Line> lines;
  lines.assign(((hashes.size() * bits_per_hash) + kLineBits - 1) / kLineBits, {});
  for (const uint64_t hash : hashes) {
    Line& line = lines[LineOf(hash, lines.size())];
    std::ranges::transform(line, BitsOf(hash), line.begin(), std::bit_or());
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

}  // namespace thetis
