#include "load/row_sink.h"

#include "segment/row_buffer.h"
#include "variant/json_walk.h"

namespace thetis {

RowSink::RowSink(const LoadPlan& plan, RowBuffer& buffer, size_t rows)
    : first_row_(buffer.row_count()) {
  for (size_t index = 0; index < plan.columns.size(); ++index) {
    columns_.push_back(&buffer.column(index));
    documents_.push_back(plan.columns[index].type.is_variant() ? &buffer.documents(index)
                                                               : nullptr);
  }
  AddRows(plan, rows);
}

RowSink::RowSink(const LoadPlan& plan, std::span<Column> columns, size_t rows)
    : documents_(columns.size()) {
  for (Column& column : columns) columns_.push_back(&column);
  AddRows(plan, rows);
}

void RowSink::AddRows(const LoadPlan& plan, size_t rows) {
  for (const size_t index : plan.omitted) {
    if (documents_[index] == nullptr) {
      plan.columns[index].AddDefaults(rows, *columns_[index]);
    } else {
      for (size_t row = 0; row < rows; ++row) documents_[index]->AddNull();
    }
  }
  for (size_t index = 0; index < columns_.size(); ++index) {
    if (documents_[index] == nullptr) columns_[index]->Resize(first_row_ + rows);
  }
}

void RowSink::SetJson(size_t index, size_t row, std::string_view text) {
  DocumentShredder* const documents = documents_[index];
  if (documents != nullptr && text.starts_with('{')) {
    simdjson::ondemand::document document = CheckJson(
        object_parser_.iterate(text.data(), text.size(), text.size() + kBufferPadding), nullptr);
    documents->AddJson(CheckJson(document.get_value(), nullptr), 0);
    if (!document.at_end()) ThrowJsonError(simdjson::TRAILING_CONTENT, nullptr);
    return;
  }
  if (!value_parser_) value_parser_.emplace();
  const std::string_view encoded = value_parser_->Parse(text);
  if (documents != nullptr) {
    documents->AddEncoded(encoded);
  } else {
    columns_[index]->SetString(row, encoded);
  }
}

}  // namespace thetis
