#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "query/executor/duckdb.h"
#include "types/column.h"
#include "types/value_range.h"

namespace thetis::query {

// Nothing for a value that cannot bound a range.
std::optional<Scalar> ToScalar(const duckdb::Value& value);

// What `filter` lets through now. That of a top-N filter narrows as the query runs.
ValueRange RangeOf(const duckdb::TableFilter& filter);

// Applies the filter on one column of a scan. For one thread; `filter` must outlive it.
class ScanFilter {
 public:
  ScanFilter(duckdb::ClientContext& context, const duckdb::TableFilter& filter, const Type& type);

  // Whether RangeOf may change.
  bool is_dynamic() const { return is_dynamic_; }
  ValueRange range() const { return RangeOf(filter_); }

  // The rows that pass, in ascending order, valid until the next call. Nothing if all do.
  std::optional<std::span<const uint32_t>> Select(const Column& column);

 private:
  void SelectDoubles(const Column& column, const duckdb::ConstantFilter& comparison);
  void KeepListedValues(const Column& column);

  const duckdb::TableFilter& filter_;
  duckdb::unique_ptr<duckdb::TableFilterState> state_;
  bool is_dynamic_;
  // The usual filter on an uncast path, for which the executor makes three calls a value.
  bool is_double_comparison_;
  // The sorted values of an IN list. The executor checks the list again above the scan, but by then
  // the other columns have been read.
  std::optional<std::vector<Scalar>> listed_values_;
  duckdb::Vector vector_;
  Buffer<uint32_t> rows_;
};

}  // namespace thetis::query
