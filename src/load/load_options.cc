#include "load/load_options.h"

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include <optional>
#include <utility>

#include "base/error.h"
#include "load/format_options.h"
#include "sql/query_parser.h"

namespace thetis {
namespace {

using Update = WriteOptions::Update;

void RefuseMissingFeatures(const LoadHeaders& headers) {
  RefuseHeaders(headers,
                {{"compress_type", "plain"},
                 {"content-encoding", "identity"},
                 {"exec_mem_limit", ""},
                 {"fuzzy_parse", "false"},
                 {"group_commit", "off_mode"},
                 {"json_root", ""},
                 {"load_to_single_tablet", "false"},
                 {"num_as_string", "false"},
                 {"timezone", "UTC"},
                 {"two_phase_commit", "false"}},
                ". Send the load without it.");
  constexpr std::string_view kStrict =
      ". A bad row always fails the whole load. Leave the header out.";
  RefuseHeaders(headers, {{"strict_mode", "true"}}, kStrict);
  double ratio = 0;
  if (!absl::SimpleAtod(HeaderValue(headers, "max_filter_ratio"), &ratio) || ratio != 0) {
    RefuseHeaders(headers, {{"max_filter_ratio", ""}}, kStrict);
  }
}

// Removes an expression from the start of `text`, and the comma after it if it is in a list.
ast::ExprPtr TakeExpression(std::string_view& text, std::string_view header, bool is_in_list) try {
  TokenStream tokens(text);
  ast::ExprPtr expression = QueryParser(tokens).ParseExpr();
  if (tokens.At(Token::Kind::kEnd)) {
    text = {};
  } else if (is_in_list && tokens.At(",")) {
    text.remove_prefix(tokens.position() + 1 - text.data());
  } else {
    tokens.FailExpected(is_in_list ? "a comma" : "the end of the condition");
  }
  return expression;
} catch (const Error& error) {
  Fail(error.code(), "In the header '{}': {}", header, error.what());
}

void ParseColumns(const LoadHeaders& headers, LoadOptions& options) {
  std::string_view rest = options.texts.emplace_back(HeaderValue(headers, "columns"));
  while (!rest.empty()) {
    std::string name = TakeName(rest, "columns");
    if (absl::ConsumePrefix(&rest, "=")) {
      options.assignments.emplace_back(std::move(name), TakeExpression(rest, "columns", true));
    } else {
      options.field_names.push_back(std::move(name));
      absl::ConsumePrefix(&rest, ",");
    }
  }
}

ast::ExprPtr ParseCondition(const LoadHeaders& headers, std::string_view name,
                            LoadOptions& options) {
  if (HeaderValue(headers, name).empty()) return nullptr;
  const std::string_view text = options.texts.emplace_back(HeaderValue(headers, name));
  std::string_view rest = text;
  return std::make_unique<ast::Expr>(
      ast::Is{.operand = TakeExpression(rest, name, false), .test = ast::Is::Test::kTrue}, text);
}

void ParseSequence(const LoadHeaders& headers, LoadOptions& options) {
  std::vector<std::string> names = HeaderNames(headers, "function_column.sequence_col");
  if (names.empty()) return;
  if (names.size() > 1) {
    Fail(ErrorCode::kInvalidArgument,
         "The header 'function_column.sequence_col' must name one field.");
  }
  const std::string_view text = options.texts.emplace_back(names.front());
  options.sequence = std::make_unique<ast::Expr>(ast::ColumnRef{std::move(names)}, text);
}

void ParseMergeType(const LoadHeaders& headers, LoadOptions& options) {
  options.merge_type = static_cast<MergeType>(
      HeaderChoice(headers, "merge_type", {"APPEND", "DELETE", "MERGE"}).value_or(0));
  options.delete_condition = ParseCondition(headers, "delete", options);
  if ((options.merge_type == MergeType::kMerge) != (options.delete_condition != nullptr)) {
    Fail(ErrorCode::kInvalidArgument,
         "The headers 'merge_type: MERGE' and 'delete' go together: the second is the condition "
         "for the rows that delete their keys. Send both or neither.");
  }
}

Update ParseUpdateMode(const LoadHeaders& headers) {
  const std::optional<Update> mode =
      HeaderChoice(headers, "unique_key_update_mode",
                   {"UPSERT", "UPDATE_FIXED_COLUMNS", "UPDATE_FLEXIBLE_COLUMNS"})
          .transform([](size_t index) { return static_cast<Update>(index); });
  const bool is_partial = HeaderFlag(headers, "partial_columns").value_or(false);
  if (is_partial && mode == Update::kWholeRows) {
    Fail(ErrorCode::kInvalidArgument,
         "The headers 'partial_columns: true' and 'unique_key_update_mode: UPSERT' contradict each "
         "other. Send one of them.");
  }
  return mode.value_or(is_partial ? Update::kFixedColumns : Update::kWholeRows);
}

void ParseUpdate(const LoadHeaders& headers, LoadOptions& options) {
  WriteOptions& write = options.write;
  write.update = ParseUpdateMode(headers);
  write.refuses_new_keys =
      HeaderChoice(headers, "partial_update_new_key_behavior", {"APPEND", "ERROR"}) == 1;
  const auto* const json = std::get_if<JsonOptions>(&options.format);
  switch (write.update) {
    case Update::kWholeRows:
      RefuseHeaders(headers, {{"partial_update_new_key_behavior", "APPEND"}},
                    " for whole rows. Leave it out, or send 'partial_columns: true'.");
      break;
    case Update::kFixedColumns:
      if (json != nullptr && options.field_names.empty()) {
        Fail(ErrorCode::kInvalidArgument,
             "A partial update in JSON needs the header 'columns' to name what it changes. To "
             "change whatever keys each row has, send 'unique_key_update_mode: "
             "UPDATE_FLEXIBLE_COLUMNS' instead.");
      }
      break;
    case Update::kFlexibleColumns:
      if (json == nullptr) {
        Fail(ErrorCode::kInvalidArgument,
             "The header 'unique_key_update_mode: UPDATE_FLEXIBLE_COLUMNS' needs 'format: json', "
             "since only JSON rows can differ in their columns.");
      }
      RefuseHeaders(headers,
                    {{"columns", ""},
                     {"function_column.sequence_col", ""},
                     {"jsonpaths", ""},
                     {"merge_type", "APPEND"},
                     {"where", ""}},
                    " with UPDATE_FLEXIBLE_COLUMNS, where each row's keys name its columns, hidden "
                    "ones too. Leave it out.");
      break;
  }
}

void ParsePartitions(const LoadHeaders& headers, WriteOptions& write) {
  write.partitions = HeaderNames(headers, "temporary_partitions");
  write.partitions_are_temporary = !write.partitions.empty();
  if (write.partitions_are_temporary) {
    RefuseHeaders(headers, {{"partitions", ""}}, " with 'temporary_partitions'. Send one of them.");
  } else {
    write.partitions = HeaderNames(headers, "partitions");
  }
}

}  // namespace

LoadOptions ParseLoadOptions(const LoadHeaders& headers) {
  LoadOptions options{.format = ParseFormat(headers),
                      .hidden_columns = HeaderNames(headers, "hidden_columns")};
  RefuseMissingFeatures(headers);
  ParseColumns(headers, options);
  options.where = ParseCondition(headers, "where", options);
  ParseSequence(headers, options);
  ParseMergeType(headers, options);
  ParseUpdate(headers, options);
  ParsePartitions(headers, options.write);
  if (const std::optional<int32_t> seconds = HeaderNumber(headers, "timeout", 1)) {
    options.timeout = std::chrono::seconds(*seconds);
  }
  return options;
}

}  // namespace thetis
