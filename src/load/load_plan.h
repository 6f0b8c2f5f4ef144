#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/snapshot.h"
#include "load/load_column.h"
#include "load/load_options.h"
#include "load/row_transform.h"

namespace thetis {

class QueryEngine;
class Storage;

// A load apart from its body.
struct LoadRequest {
  Storage& storage;
  QueryEngine& engine;
  TablePtr table;
  LoadOptions options;
};

// What becomes of each field of a body's rows, whatever their format.
struct LoadPlan {
  struct Field {
    std::string name;
    // An index into `columns`, or nothing if the field is skipped.
    std::optional<size_t> column;
  };

  // Fails if the fields or the options do not fit the table. A field that has the name of a
  // generated column is skipped, unless the header `columns` gave the names.
  LoadPlan(const LoadRequest& request, std::vector<std::string> field_names);

  bool is_flexible() const { return write.update == WriteOptions::Update::kFlexibleColumns; }

  std::vector<Field> fields;
  // What a decoder fills. With a transform, these are its inputs. Otherwise they are the table's
  // columns and then, in a flexible update, the row's column set.
  std::vector<LoadColumn> columns;
  // The table's columns among those that no field fills.
  std::vector<size_t> omitted;
  // Null if the load has no expression.
  std::unique_ptr<const RowTransform> transform;
  WriteOptions write;
  // The memory that a row may take however short its text.
  size_t fixed_row_bytes = 0;
};

// The names of fields that are known by their position.
std::vector<std::string> PositionalFieldNames(const LoadRequest& request);
// The names to look for among a JSON row's keys.
std::vector<std::string> KeyNames(const LoadRequest& request);

}  // namespace thetis
