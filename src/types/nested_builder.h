#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "types/nested_value.h"
#include "types/text.h"

namespace thetis {

// Where in a nested value a conversion failed, and why.
struct NestedFault {
  // As a clause that starts with the whole value, whose text is given.
  std::string Describe(std::string_view text, const Type& type) const;

  std::string place;  // "element 2, field `a`". Empty for the value itself.
  std::string cause;
};

// Builds one nested value from fields that are converted one by one, from text or another type, and
// decides what a failure means: a write fails, and a cast makes the field NULL.
class NestedBuilder {
 public:
  // `fault` may be null. Otherwise it is filled when a result is not kOk.
  NestedBuilder(const Type& type, Fit fit, NestedFault* fault)
      : type_(type), fit_(fit), fault_(fault), entries_(type) {}

  size_t AddEntry() { return entries_.Add(); }
  Column& operator[](size_t field) { return entries_[field]; }

  // Takes the result of converting a field of the last entry, and returns that of the value so far.
  // For a failure, the caller has put the cause in the fault.
  Conversion Settle(size_t field, Conversion result);

  // Gives up on the value.
  Conversion Refuse(std::string cause) const;

  Conversion Finish(Column& out, size_t row);

 private:
  const Type& type_;
  Fit fit_;
  NestedFault* fault_;
  Entries entries_;
};

}  // namespace thetis
