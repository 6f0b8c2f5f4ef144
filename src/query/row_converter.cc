#include "query/row_converter.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "query/kernels/variant_kernels.h"
#include "query/literal.h"
#include "table/row_error.h"
#include "table/write_rules.h"
#include "types/cast.h"
#include "types/nested_cast.h"
#include "variant/json_error.h"
#include "variant/json_printer.h"
#include "variant/value_text.h"

namespace thetis::query {

RowConverter::RowConverter(std::span<const ColumnSchema* const> targets) : targets_(targets) {
  batch_.reserve(targets.size());
  for (const ColumnSchema* target : targets) batch_.emplace_back(target->type);
}

void RowConverter::Convert(std::span<Column> values) {
  const size_t row_count = values.front().size();
  std::vector<size_t> unfit;
  for (size_t i = 0; i < values.size(); ++i) {
    if (FitsAsItIs(i, values[i])) continue;
    unfit.push_back(i);
    batch_[i].Resize(row_count);
  }
  for (row_ = 0; row_ < row_count; ++row_) {
    ++row_number_;
    for (const size_t i : unfit) Set(i, values[i], row_);
  }
  for (const size_t i : unfit) values[i] = std::exchange(batch_[i], Column(targets_[i]->type));
}

void RowConverter::AddRow() {
  for (Column& column : batch_) row_ = column.AddRow();
  ++row_number_;
}

void RowConverter::Set(size_t column, const Column& values, size_t row) {
  const Type& from = values.type();
  Column& out = batch_[column];
  const auto printed = [&]() -> std::string_view {
    text_.clear();
    AppendText(values, row, text_);
    return text_;
  };
  if (values.IsNull(row)) {
    SetNull(column);
  } else if (from.is_text()) {
    SetText(column, values.GetString(row));
  } else if (from.is_sketch() && from != out.type()) {
    Refuse(column, fmt::format("a value of type {} cannot be cast", from.ToString()),
           ErrorCode::kBadValue);
  } else if (HoldsDocuments(from)) {
    SetFromVariant(column, values.GetString(row));
  } else if (HoldsDocuments(out.type())) {
    const auto encoded = EncodeAsVariant(values, row, builder_);
    if (!encoded) Refuse(column, fmt::format("JSON has no {}", printed()), ErrorCode::kBadValue);
    out.SetString(row_, *encoded);
  } else {
    const Conversion result = CanCast(from, out.type())
                                  ? CastValue(values, row, out, row_, Fit::kExact)
                                  : Conversion::kMalformed;
    if (result == Conversion::kOk) return;
    if (from.is_nested() && out.type().is_nested()) {
      Refuse(column, DescribeNestedFailure(values, row, out.type()), ErrorCode::kBadValue);
    }
    Refuse(column, result, printed());
  }
}

void RowConverter::Set(size_t column, const ast::Literal& literal) {
  const bool is_exact_number =
      literal.kind == ast::Literal::Kind::kInteger || literal.kind == ast::Literal::Kind::kDecimal;
  if (literal.kind == ast::Literal::Kind::kString ||
      (is_exact_number && batch_[column].type().is_numeric())) {
    SetText(column, literal.value);
    return;
  }
  const Column value = LiteralValue(literal);
  // Where a DOUBLE only stands in for a long number, the digits as written are the value.
  if (value.type().is_floating() && literal.kind != ast::Literal::Kind::kDouble) {
    SetText(column, literal.value);
  } else {
    Set(column, value, 0);
  }
}

void RowConverter::Flush(const RowConsumer& consume) {
  if (batch_.front().size() > 0) consume(batch_);
  for (Column& column : batch_) column.Clear();
}

void RowConverter::SetText(size_t column, std::string_view text) {
  Column& out = batch_[column];
  if (!HoldsDocuments(out.type())) {
    const Conversion result = SetFromText(out, row_, text, Fit::kExact);
    if (result != Conversion::kOk) Refuse(column, result, text);
    return;
  }
  if (!parser_) parser_.emplace();
  try {
    out.SetString(row_, parser_->Parse(text));
  } catch (const JsonError& error) {
    Refuse(column, DescribeBadJson(text, error), error.code());
  }
}

void RowConverter::SetFromVariant(size_t column, std::string_view encoded) {
  const VariantView value(encoded);
  if (HoldsDocuments(batch_[column].type())) {
    batch_[column].SetString(row_, encoded);
  } else if (value.kind() == VariantView::Kind::kNull) {
    SetNull(column);
  } else {
    text_.clear();
    AppendVariantText(value, text_);
    SetText(column, text_);
  }
}

bool RowConverter::FitsAsItIs(size_t column, const Column& values) const {
  const Type& type = targets_[column]->type;
  if (values.type() != type || (values.validity() != nullptr && !TakesNull(column))) return false;
  // A cast to VARCHAR(n) does not cut its text.
  return type.length == 0 ||
         std::ranges::all_of(values.values<StringRef>(), [&](const StringRef& text) {
           return text.view().size() <= type.length;
         });
}

bool RowConverter::TakesNull(size_t column) const {
  return targets_[column]->nullable || IsComputed(*targets_[column]);
}

void RowConverter::SetNull(size_t column) {
  if (!TakesNull(column)) {
    Refuse(column, "it is NOT NULL, and the value is NULL", ErrorCode::kBadValue);
  }
  batch_[column].SetNull(row_);
}

void RowConverter::Refuse(size_t column, std::string_view cause, ErrorCode code) const {
  throw RowError(code, row_number_, targets_[column]->name, std::string(cause));
}

void RowConverter::Refuse(size_t column, Conversion failure, std::string_view text) const {
  Refuse(column, DescribeFailure(failure, text, batch_[column].type()),
         failure == Conversion::kOutOfRange ? ErrorCode::kOutOfRange : ErrorCode::kBadValue);
}

}  // namespace thetis::query
