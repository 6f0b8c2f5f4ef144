#include "load/json_decoder.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>

#include "load/row_sink.h"
#include "types/store.h"
#include "variant/json_walk.h"
#include "variant/value_text.h"

namespace thetis {
namespace {

namespace ondemand = simdjson::ondemand;

// Longer rows get a parser of their own, so that no thread keeps the memory that they need.
constexpr size_t kSharedParserBytes = size_t{1} << 20;
constexpr size_t kMaxRememberedKeys = 1024;
constexpr size_t kNoNode = SIZE_MAX;

// The value that a row has for a column. It is converted only once the pass has ended, since a
// repeated key may replace it.
struct Field {
  enum class Kind : uint8_t {
    kAbsent,
    kNull,
    kBoolean,
    kNumber,
    kString,
    kContainer,
    kDocument,  // Already in its VARIANT column.
  };

  Kind kind = Kind::kAbsent;
  const char* position = nullptr;
  std::string_view text;
  // Of a number, as in Leaf. The tag is kEncodedTag if no word holds it.
  LeafTag tag = kEncodedTag;
  int64_t word = 0;
};

// What a key turned out to mean. Rows tend to repeat the order of their keys.
struct RememberedKey {
  std::string_view spelling;
  size_t node;
};

class Decoder {
 public:
  Decoder(const ChunkSlice& slice, const LoadPlan& plan, const FieldMapping& mapping, RowSink& out)
      : slice_(slice),
        chunk_(*slice.chunk),
        plan_(plan),
        mapping_(mapping),
        out_(out),
        row_(out.first_row()),
        fields_(plan.columns.size()),
        remembered_(mapping.nodes.size()) {}

  Matching Decode() {
    if (!mapping_.by_name) matching_.found.resize(plan_.columns.size());
    thread_local ondemand::parser shared_parser;
    if (shared_parser.allocate(kSharedParserBytes) != simdjson::SUCCESS) throw std::bad_alloc();
    for (const BodyChunk::Row& row : slice_.rows()) {
      text_ = chunk_.TextOf(row);
      if (row.size <= kSharedParserBytes) [[likely]] {
        DecodeRow(shared_parser);
      } else {
        ondemand::parser parser;
        DecodeRow(parser);
      }
      ++row_;
    }
    return std::move(matching_);
  }

 private:
  void DecodeRow(ondemand::parser& parser) try {
    if (text_.front() != '{') Refuse(DescribeNonRow(text_, JsonFraming::kLines), text_.data());
    document_ = CheckJson(parser.iterate(text_.data(), text_.size(), text_.size() + kBufferPadding),
                          nullptr);
    matched_ = false;
    for (const size_t root : mapping_.passes) {
      is_first_pass_ = root == mapping_.passes.front();
      if (!is_first_pass_) document_.rewind();
      ondemand::value row = OpenRow();
      Read(root, row);
      if (!document_.at_end()) RefuseTrailingText();
      if (!matched_ && root == mapping_.passes.back()) RefuseUnmatchedRow();
      if (plan_.is_flexible()) StoreColumnSet();
      for (const size_t column : mapping_.nodes[root].columns) Store(column);
    }
  } catch (const JsonError& error) {
    std::string cause = error.what();
    if (error.position() != nullptr) cause += Nearby(error.position());
    throw BadRowError(error.code(), cause, PlaceOf(error.position(), reading_));
  }

  ondemand::value OpenRow() {
    auto row = document_.get_value();
    if (row.error() != simdjson::SUCCESS) [[unlikely]] {
      Refuse(
          "the line does not end with the '}' of its row; if rows span several lines, send the "
          "header 'read_json_by_line: false'",
          nullptr);
    }
    return row.value_unsafe();
  }

  // Where the first token that has not been consumed starts.
  const char* NextToken() {
    return document_.at_end() ? text_.data() + text_.size()
                              : document_.current_location().value_unsafe();
  }

  [[gnu::always_inline]] void Read(size_t node, ondemand::value& value) {
    if (mapping_.nodes[node].is_leaf) {
      ReadField(mapping_.nodes[node].columns.front(), value);
    } else {
      ReadObject(node, value);
    }
  }

  void ReadObject(size_t parent, ondemand::value& value) {
    const FieldMapping::Node& node = mapping_.nodes[parent];
    if (matched_) {
      for (const size_t column : node.columns) Forget(column);
    }
    const char* position = StartOf(value);
    if (*position != '{') {
      if (is_first_pass_) ValidateJson(value, 0);
      return;
    }
    size_t ordinal = 0;
    for (auto result : CheckJson(value.get_object(), position)) {
      ondemand::field field = CheckJson(std::move(result), position);
      position = field.key().raw();
      if (!is_first_pass_ && !node.first_bytes[static_cast<uint8_t>(*position)]) continue;
      const size_t child = FindChild(parent, ordinal++, field);
      if (child != kNoNode) {
        Read(child, field.value());
      } else if (is_first_pass_) {
        ValidateJson(field.value(), 0);
      }
    }
  }

  size_t FindChild(size_t parent, size_t ordinal, ondemand::field& field) {
    std::vector<RememberedKey>& remembered = remembered_[parent];
    const std::string_view spelling = field.escaped_key();
    if (ordinal < remembered.size()) [[likely]] {
      RememberedKey& key = remembered[ordinal];
      if (key.spelling != spelling) key = {.spelling = spelling, .node = LookUp(parent, field)};
      return key.node;
    }
    const size_t child = LookUp(parent, field);
    if (ordinal < kMaxRememberedKeys) remembered.emplace_back(spelling, child);
    return child;
  }

  size_t LookUp(size_t parent, ondemand::field& field) {
    const char* position = field.key().raw();
    const std::string_view key = CheckJson(field.unescaped_key(false), position);
    scratch_ = key;
    if (mapping_.by_name) absl::AsciiStrToLower(&scratch_);
    const auto& children = mapping_.nodes[parent].children;
    if (const auto child = children.find(scratch_); child != children.end()) return child->second;
    if (mapping_.by_name) matching_.ignored_keys.Add(key);
    return kNoNode;
  }

  void ReadField(size_t column, ondemand::value& value) {
    Forget(column);
    matched_ = true;
    if (!mapping_.by_name) matching_.found[column] = true;
    reading_ = &plan_.columns[column];
    Field& field = fields_[column];
    field.position = StartOf(value);
    const char first = *field.position;
    if (HoldsDocuments(reading_->type) && first != 'n') {
      ReadDocument(column, value);
    } else if (StartsJsonNumber(first)) {
      const JsonNumber number = ReadJsonNumber(field.position);
      field.kind = Field::Kind::kNumber;
      field.text = {field.position, number.end};
      field.tag = number.form == JsonNumber::Form::kLeaf ? number.tag : kEncodedTag;
      field.word = number.word;
    } else if (first == '"') {
      field.kind = Field::Kind::kString;
      field.text = CheckJson(value.get_string(), field.position);
    } else if (first == '{' || first == '[') {
      ValidateJson(value, 0);
      field.kind = Field::Kind::kContainer;
      field.text = {field.position, NextToken()};
    } else {
      field.kind = ReadJsonWord(value).tag == kNullTag ? Field::Kind::kNull : Field::Kind::kBoolean;
    }
    reading_ = nullptr;
  }

  void ReadDocument(size_t column, ondemand::value& value) {
    if (DocumentShredder* const documents = out_.documents(column)) {
      documents->AddJson(value, 0);
    } else {
      out_.SetJson(column, row_, CheckJson(value.raw_json(), fields_[column].position));
    }
    fields_[column].kind = Field::Kind::kDocument;
  }

  // Drops what an earlier use of a repeated key gave.
  void Forget(size_t column) {
    if (std::exchange(fields_[column].kind, Field::Kind::kAbsent) == Field::Kind::kDocument) {
      if (DocumentShredder* const documents = out_.documents(column)) documents->Truncate(row_);
    }
  }

  void Store(size_t column) {
    Field& field = fields_[column];
    const Type& type = plan_.columns[column].type;
    switch (std::exchange(field.kind, Field::Kind::kAbsent)) {
      case Field::Kind::kAbsent:
        StoreDefault(column);
        break;
      case Field::Kind::kNull:
        StoreNull(column);
        break;
      case Field::Kind::kBoolean:
        StoreText(column, BooleanText(*field.position == 't', type));
        break;
      case Field::Kind::kNumber:
        if (!TryStoreScanned(column, field)) StoreText(column, field.text);
        break;
      case Field::Kind::kString:
        StoreText(column, field.text);
        break;
      case Field::Kind::kContainer:
        StoreText(column, Minify(field.text));
        break;
      case Field::Kind::kDocument:
        break;
    }
  }

  static std::string_view BooleanText(bool value, const Type& type) {
    if (type.is_numeric()) return value ? "1" : "0";
    return value ? "true" : "false";
  }

  // Spares a second parse when the number's digits are just what the column holds.
  bool TryStoreScanned(size_t column, const Field& number) {
    const Type& type = plan_.columns[column].type;
    return (type.is_integer() || type.id == TypeId::kDecimal) && number.tag == type.scale &&
           StoreUnscaled(out_.column(column), row_, number.word) == Conversion::kOk;
  }

  void StoreText(size_t column, std::string_view text) {
    const Conversion result = ParseValue(out_.column(column), row_, text, Fit::kExact);
    if (result == Conversion::kOk) [[likely]]
      return;
    const LoadColumn& target = plan_.columns[column];
    Refuse(DescribeFailure(result, text, target.type), fields_[column].position, &target);
  }

  void StoreDefault(size_t column) {
    const LoadColumn& target = plan_.columns[column];
    if (!target.absence_refusal.empty()) Refuse(target.absence_refusal, nullptr, &target);
    if (target.default_text) {
      StoreText(column, *target.default_text);
    } else {
      out_.SetNull(column, row_);
    }
  }

  void StoreNull(size_t column) {
    const LoadColumn& target = plan_.columns[column];
    if (!target.takes_null) {
      Refuse("the column is NOT NULL, but its value is null", fields_[column].position, &target);
    }
    out_.SetNull(column, row_);
  }

  // Notes which columns the row has, before they are stored. Keys by name take a single pass.
  void StoreColumnSet() {
    scratch_.clear();
    for (const size_t column : mapping_.nodes.front().columns) {
      if (fields_[column].kind != Field::Kind::kAbsent) AddToColumnSet(column, scratch_);
    }
    out_.column(plan_.columns.size() - 1).SetString(row_, scratch_);
  }

  std::string_view Minify(std::string_view json) {
    minified_.resize(json.size());
    size_t size = 0;
    const simdjson::error_code error =
        simdjson::minify(json.data(), json.size(), minified_.data(), size);
    if (error != simdjson::SUCCESS) ThrowJsonError(error, json.data());
    return {minified_.data(), size};
  }

  // Quotes the text at a fault, if any is left on its line.
  std::string Nearby(const char* position) const {
    const std::string_view rest =
        text_.substr(std::min<size_t>(position - text_.data(), text_.size()));
    const std::string excerpt = LineExcerpt(rest);
    return excerpt.empty() ? "" : fmt::format(" (at '{}')", excerpt);
  }

  [[noreturn]] void RefuseTrailingText() {
    const char* const next = NextToken();
    if (next[-1] == '\r')
      Refuse("the line ends in a bare carriage return; end lines with LF or CRLF", next - 1);
    ThrowJsonError(simdjson::TRAILING_CONTENT, next);
  }

  [[noreturn]] void RefuseUnmatchedRow() const {
    if (!mapping_.by_name) {
      Refuse("the row has none of the paths in 'jsonpaths'; check their spelling and case",
             nullptr);
    }
    const auto& columns = plan_.columns;
    const auto variant = std::ranges::find(columns, TypeId::kVariant,
                                           [](const LoadColumn& column) { return column.type.id; });
    std::string cause = fmt::format(
        "no key of the row matches a column; name the keys after columns, such as `{}`, or map "
        "them with the header 'jsonpaths'",
        columns[mapping_.nodes.front().columns.front()].name);
    if (variant != columns.end()) {
      cause += fmt::format(
          ". To put each whole row into `{0}`, send 'jsonpaths: [\"$\"]' and 'columns: {0}'",
          variant->name);
    }
    Refuse(cause, nullptr);
  }

  [[noreturn]] void Refuse(std::string_view cause, const char* position,
                           const LoadColumn* column = nullptr) const {
    throw BadRowError(ErrorCode::kBadValue, std::string(cause), PlaceOf(position, column));
  }

  BadRowError::Place PlaceOf(const char* position, const LoadColumn* column) const {
    BadRowError::Place place{.row = row_ - out_.first_row()};
    if (position != nullptr) place.offset = position - chunk_.text.data();
    if (column != nullptr) place.column = column->name;
    return place;
  }

  const ChunkSlice slice_;
  const BodyChunk& chunk_;
  const LoadPlan& plan_;
  const FieldMapping& mapping_;
  RowSink& out_;

  // The current row.
  size_t row_;
  std::string_view text_;
  ondemand::document document_;
  std::vector<Field> fields_;
  const LoadColumn* reading_ = nullptr;
  bool matched_ = false;
  // The first pass checks the whole row, so the others may skip what they do not want.
  bool is_first_pass_ = true;

  std::vector<std::vector<RememberedKey>> remembered_;  // By node, then by place in the object.
  Matching matching_;
  std::string scratch_;
  Bytes minified_;
};

}  // namespace

Matching DecodeJsonRows(const ChunkSlice& slice, const LoadPlan& plan, const FieldMapping& mapping,
                        RowSink& out) {
  return Decoder(slice, plan, mapping, out).Decode();
}

}  // namespace thetis
