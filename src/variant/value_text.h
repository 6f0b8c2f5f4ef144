#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "types/column.h"
#include "types/text.h"
#include "variant/json_error.h"

// types/text.h for every type: also for JSON and VARIANT, whose columns hold encoded values.
namespace thetis {

inline bool HoldsDocuments(const Type& type) {
  return type.is_variant() || type.id == TypeId::kJson;
}

Conversion SetDocumentFromText(Column& column, size_t row, std::string_view text);

// As SetFromText.
inline Conversion ParseValue(Column& column, size_t row, std::string_view text, Fit fit) {
  return HoldsDocuments(column.type()) ? SetDocumentFromText(column, row, text)
                                       : SetFromText(column, row, text, fit);
}

// As DescribeFailure.
std::string DescribeBadValue(Conversion failure, std::string_view text, const Type& type);
// A clause that says why `text` was refused.
std::string DescribeBadJson(std::string_view text, const JsonError& error);

// As AppendText. A document prints as JSON.
void PrintValue(const Column& column, size_t row, std::string& out);

}  // namespace thetis
