#pragma once

#include <cstdint>
#include <vector>

namespace thetis {

// Ascending numbers, such as the lines that some rows came from. They take no memory while they
// are consecutive, and then a bit for each number in their range.
class RowOrigins {
 public:
  // Adds `count` consecutive numbers.
  void Add(uint64_t first, uint64_t count = 1);

  uint64_t size() const { return size_; }
  uint64_t operator[](uint64_t index) const;

 private:
  uint64_t first_ = 0;
  uint64_t size_ = 0;
  std::vector<bool> is_member_;
};

}  // namespace thetis
