#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "load/load_plan.h"
#include "variant/document_shredder.h"
#include "variant/json_parser.h"

namespace thetis {

class RowBuffer;

// Where a decoder puts the rows of one slice. The constructors add the rows and fill the columns
// that the plan omits. The decoder sets each other value once, in the order of its column's rows.
class RowSink {
 public:
  RowSink(const LoadPlan& plan, RowBuffer& buffer, size_t rows);
  // For a plan with a transform. `columns` are empty, and VARIANTs are encoded in them.
  RowSink(const LoadPlan& plan, std::span<Column> columns, size_t rows);

  size_t first_row() const { return first_row_; }
  Column& column(size_t index) { return *columns_[index]; }
  // Null unless the column is a VARIANT that is shredded. Then it stands in for column().
  DocumentShredder* documents(size_t index) { return documents_[index]; }

  void SetNull(size_t index, size_t row) {
    if (documents_[index] != nullptr) {
      documents_[index]->AddNull();
    } else {
      columns_[index]->SetNull(row);
    }
  }
  // Sets a VARIANT from text that is padded as a Buffer's is. Throws JsonError.
  void SetJson(size_t index, size_t row, std::string_view text);

 private:
  void AddRows(const LoadPlan& plan, size_t rows);

  size_t first_row_ = 0;
  std::vector<Column*> columns_;
  std::vector<DocumentShredder*> documents_;
  simdjson::ondemand::parser object_parser_;
  std::optional<JsonParser> value_parser_;
};

}  // namespace thetis
