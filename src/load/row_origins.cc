#include "load/row_origins.h"

namespace thetis {

void RowOrigins::Add(uint64_t first, uint64_t count) {
  if (size_ == 0) first_ = first;
  if (is_member_.empty() && first != first_ + size_) is_member_.assign(size_, true);
  if (!is_member_.empty()) {
    is_member_.resize(first - first_, false);
    is_member_.insert(is_member_.end(), count, true);
  }
  size_ += count;
}

uint64_t RowOrigins::operator[](uint64_t index) const {
  if (is_member_.empty()) return first_ + index;
  for (uint64_t offset = 0;; ++offset) {
    if (is_member_[offset] && index-- == 0) return first_ + offset;
  }
}

}  // namespace thetis
