#include "load/csv_decoder.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "load/csv_advice.h"
#include "load/csv_splitter.h"
#include "load/plain_values.h"
#include "load/row_sink.h"
#include "types/store.h"
#include "types/text.h"
#include "variant/json_error.h"
#include "variant/value_text.h"

namespace thetis {
namespace {

// Rows are split in batches whose fields stay in the nearest cache, and are then converted a column
// at a time, so that each loop has one type.
constexpr size_t kFieldsPerBatch = 1024;
constexpr size_t kMinRowsPerBatch = 8;
constexpr std::string_view kNullText = "\\N";

class Decoder {
 public:
  Decoder(const ChunkSlice& slice, const LoadPlan& plan, const CsvDialect& dialect, RowSink& out)
      : slice_(slice),
        plan_(plan),
        dialect_(dialect),
        out_(out),
        width_(plan.fields.size()),
        is_utf8_(simdjson::validate_utf8(slice.text())),
        splitter_(dialect) {}

  void Decode() {
    const size_t max_rows = std::max(kFieldsPerBatch / width_, kMinRowsPerBatch);
    fields_.resize(max_rows * width_);
    for (; first_ < slice_.size(); first_ += max_rows) {
      size_ = std::min(max_rows, slice_.size() - first_);
      SplitBatch();
      for (size_t field = 0; field < width_; ++field) {
        if (const std::optional<size_t> column = plan_.fields[field].column) Store(field, *column);
      }
      if (fault_) throw BadRowError(*fault_);
    }
  }

 private:
  void SplitBatch() {
    splitter_.Clear();
    const std::span<const BodyChunk::Row> rows = slice_.rows().subspan(first_);
    for (size_t row = 0; row < size_; ++row) {
      const std::string_view text = slice_.chunk->TextOf(rows[row]);
      const size_t count = splitter_.Split(text, {&fields_[row * width_], width_});
      if (count == width_) [[likely]]
        continue;
      Refuse(row, count == CsvSplitter::kMalformed
                      ? DescribeStrayQuote(text, dialect_)
                      : DescribeFieldCount(text, count, width_, dialect_));
    }
  }

  void Store(size_t field, size_t index) {
    Column& column = out_.column(index);
    const Type& type = plan_.columns[index].type;
    const auto store = [&](const auto& shortcut) { StoreEach(field, index, shortcut); };
    const auto store_if = [&]<typename T>(size_t row, const std::optional<T>& value) {
      if (value) column.values<T>()[row] = *value;
      return value.has_value();
    };
    const auto store_number = [&](size_t row, std::optional<int64_t> unscaled) {
      return unscaled && StoreUnscaled(column, row, *unscaled) == Conversion::kOk;
    };
    if (type.is_integer()) {
      store([&](size_t row, auto text) { return store_number(row, ReadPlainInteger(text)); });
    } else if (type.id == TypeId::kDecimal) {
      store([&](size_t row, auto text) {
        return store_number(row, ReadPlainDecimal(text, type.scale));
      });
    } else if (type.id == TypeId::kDate) {
      store([&](size_t row, auto text) { return store_if(row, ReadPlainDate(text)); });
    } else if (type.id == TypeId::kDateTime) {
      store([&](size_t row, auto text) {
        return store_if(row, ReadPlainDateTime(text, type.scale));
      });
    } else if (type.id == TypeId::kDouble) {
      store([&](size_t row, auto text) {
        const std::optional<double> value = ParseFloating<double>(text);
        return value && std::isfinite(*value) && store_if(row, value);
      });
    } else if (type.is_text() && is_utf8_) {
      const size_t max_bytes = type.id == TypeId::kString ? SIZE_MAX : type.length;
      store([&](size_t row, std::string_view text) {
        if (text.empty() || text.size() > max_bytes || text == kNullText) return false;
        column.SetString(row, text);
        return true;
      });
    } else {
      store([](size_t /*row*/, std::string_view /*text*/) { return false; });
    }
  }

  // `shortcut` stores a field's text in a row of the column, or returns false if it is unusual.
  void StoreEach(size_t field, size_t index, const auto& shortcut) {
    const size_t first_row = out_.first_row() + first_;
    const CsvField* value = &fields_[field];
    for (size_t row = 0; row < size_; ++row, value += width_) {
      if (!shortcut(first_row + row, value->text())) StoreUnusual(row, index, *value);
    }
  }

  [[gnu::noinline]] void StoreUnusual(size_t row, size_t index, const CsvField& field) {
    const LoadColumn& column = plan_.columns[index];
    const size_t out_row = out_.first_row() + first_ + row;
    const std::string_view text = field.text();
    if (IsNull(field, column.type)) {
      if (column.takes_null) {
        out_.SetNull(index, out_row);
      } else {
        Refuse(row,
               fmt::format("the column is NOT NULL, but the field is {}",
                           text == kNullText ? kNullText : "empty"),
               &column);
      }
    } else if (!is_utf8_ && !simdjson::validate_utf8(text)) {
      Refuse(row, std::string(kNotUtf8), &column);
    } else if (HoldsDocuments(column.type)) {
      try {
        out_.SetJson(index, out_row, text);
      } catch (const JsonError& error) {
        Refuse(row,
               DescribeBadJson(text, error) + AdviseOnValue(field, column.type, plan_, dialect_),
               &column);
      }
    } else if (const Conversion result =
                   SetFromText(out_.column(index), out_row, text, Fit::kExact);
               result != Conversion::kOk) {
      const bool is_misspelt = result == Conversion::kMalformed || result == Conversion::kTooLong;
      Refuse(row,
             DescribeFailure(result, text, column.type) +
                 (is_misspelt ? AdviseOnValue(field, column.type, plan_, dialect_) : ""),
             &column);
    }
  }

  bool IsNull(const CsvField& field, const Type& type) const {
    if (!type.is_text()) {
      const std::string_view text = absl::StripAsciiWhitespace(field.text());
      return text.empty() || text == kNullText;
    }
    return !field.is_enclosed &&
           (field.text() == kNullText || (field.size == 0 && dialect_.empty_text_is_null));
  }

  // Cuts the batch short, so that only a fault in an earlier row can take this one's place.
  void Refuse(size_t row, const std::string& cause, const LoadColumn* column = nullptr) {
    size_ = row;
    fault_.emplace(
        ErrorCode::kBadValue, cause,
        BadRowError::Place{.row = first_ + row, .column = column != nullptr ? column->name : ""});
  }

  const ChunkSlice slice_;
  const LoadPlan& plan_;
  const CsvDialect& dialect_;
  RowSink& out_;
  const size_t width_;
  // If not, each field is checked, since the fault may lie in a separator or a skipped field.
  const bool is_utf8_;
  CsvSplitter splitter_;

  // The batch: `size_` rows of the slice from `first_` on.
  size_t first_ = 0;
  size_t size_ = 0;
  Buffer<CsvField> fields_;
  std::optional<BadRowError> fault_;
};

}  // namespace

void DecodeCsvRows(const ChunkSlice& slice, const LoadPlan& plan, const CsvDialect& dialect,
                   RowSink& out) {
  Decoder(slice, plan, dialect, out).Decode();
}

}  // namespace thetis
