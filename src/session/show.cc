#include "session/show.h"

#include <absl/strings/ascii.h>

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "query/kernels/text_kernels.h"
#include "session/schema_printer.h"
#include "session/server_settings.h"
#include "sql/lexer.h"
#include "types/text.h"

namespace thetis {
namespace {

// A small result, gathered as text and sent in one batch.
class Listing {
 public:
  Listing(std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) AddColumn(name);
  }

  void AddColumn(std::string_view name, TypeId type = TypeId::kString) {
    header_.push_back({.name = std::string(name), .type = {.id = type}});
    columns_.emplace_back(header_.back().type);
  }

  void AddRow(std::initializer_list<std::optional<std::string_view>> cells) {
    auto column = columns_.begin();
    for (const std::optional<std::string_view>& cell : cells) {
      const size_t row = column->AddRow();
      if (cell) {
        SetFromText(*column, row, *cell, Fit::kExact);
      } else {
        column->SetNull(row);
      }
      ++column;
    }
  }

  void Send(ResultSink& sink) const {
    sink.Begin(header_);
    if (columns_.front().size() > 0) sink.Write(columns_);
  }

 private:
  std::vector<ResultColumn> header_;
  std::vector<Column> columns_;
};

using Pattern = std::optional<std::string>;

bool Matches(std::string_view name, const Pattern& like) {
  return !like || query::MatchesLike(name, *like);
}

bool MatchesIgnoringCase(std::string_view name, const Pattern& like) {
  return !like || query::MatchesLike(absl::AsciiStrToLower(name), absl::AsciiStrToLower(*like));
}

}  // namespace

void ShowDatabases(const ast::ShowDatabases& show, const Snapshot& snapshot, ResultSink& sink) {
  Listing listing{"Database"};
  for (const auto& [name, database] : snapshot.databases) {
    if (Matches(name, show.like)) listing.AddRow({name});
  }
  listing.Send(sink);
}

void ShowTables(const ast::ShowTables& show, const Database& database, ResultSink& sink) {
  Listing listing{"Tables_in_" + database.name};
  if (show.full) listing.AddColumn("Table_type");
  for (const auto& [name, table] : database.tables) {
    if (!Matches(name, show.like)) continue;
    if (show.full) {
      listing.AddRow({name, "BASE TABLE"});
    } else {
      listing.AddRow({name});
    }
  }
  listing.Send(sink);
}

void ShowColumns(const ast::ShowColumns& show, const TableSchema& schema, bool with_hidden,
                 ResultSink& sink) {
  Listing listing = show.full ? Listing{"Field",   "Type",  "Collation",  "Null",   "Key",
                                        "Default", "Extra", "Privileges", "Comment"}
                              : Listing{"Field", "Type", "Null", "Key", "Default", "Extra"};
  for (size_t i = 0; i < schema.columns.size(); ++i) {
    const ColumnSchema& column = schema.columns[i];
    if ((column.is_hidden && !with_hidden) || !MatchesIgnoringCase(column.name, show.like))
      continue;
    const std::string type = column.type.ToString();
    const std::optional<std::string> default_value = PrintDefault(column);
    const bool is_key = i < schema.key_count;
    const std::string extra = PrintExtra(column, is_key);
    const char* null = column.nullable ? "YES" : "NO";
    const char* key = is_key ? "YES" : "NO";
    if (show.is_describe) {
      listing.AddRow({column.name, type, column.nullable ? "Yes" : "No", is_key ? "true" : "false",
                      default_value, extra});
    } else if (show.full) {
      const auto collation = column.type.is_text() ? std::optional("utf8mb4_bin") : std::nullopt;
      listing.AddRow(
          {column.name, type, collation, null, key, default_value, extra, "", column.comment});
    } else {
      listing.AddRow({column.name, type, null, key, default_value, extra});
    }
  }
  listing.Send(sink);
}

void ShowCreateDatabase(const Database& database, ResultSink& sink) {
  Listing listing{"Database", "Create Database"};
  listing.AddRow({database.name, "CREATE DATABASE " + QuoteName(database.name)});
  listing.Send(sink);
}

void ShowCreateTable(const Table& table, ResultSink& sink) {
  Listing listing{"Table", "Create Table"};
  listing.AddRow({table.name, PrintCreateTable(table)});
  listing.Send(sink);
}

void ShowVariables(const ast::ShowVariables& show, const Variables& variables, Storage& storage,
                   ResultSink& sink) {
  Listing listing{"Variable_name", "Value"};
  std::map<std::string_view, std::string> all;
  for (const std::string_view name : Variables::Names()) all.emplace(name, variables.GetText(name));
  for (const ServerSetting& setting : ServerSettings())
    all.emplace(setting.name, std::to_string(setting.get(storage)));
  for (const auto& [name, text] : all) {
    if (MatchesIgnoringCase(name, show.like)) listing.AddRow({name, text});
  }
  listing.Send(sink);
}

void ShowWarnings(std::span<const std::string> warnings, ResultSink& sink) {
  constexpr std::string_view kGeneralCode = "1105";
  Listing listing{"Level"};
  listing.AddColumn("Code", TypeId::kInt);
  listing.AddColumn("Message");
  for (const std::string& warning : warnings) listing.AddRow({"Warning", kGeneralCode, warning});
  listing.Send(sink);
}

}  // namespace thetis
