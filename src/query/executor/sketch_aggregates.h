#pragma once

#include <string_view>
#include <vector>

#include "query/executor/duckdb.h"

// Aggregates of BITMAP and HLL values. Each skips NULL, and is NULL if that leaves no value. The
// memory of their states counts against the limit of queries, and cannot be spilled.
namespace thetis::query {

inline constexpr std::string_view kBitmapUnion = "bitmap_union";
inline constexpr std::string_view kBitmapIntersect = "bitmap_intersect";
inline constexpr std::string_view kGroupBitmapXor = "group_bitmap_xor";
inline constexpr std::string_view kHllUnion = "hll_union";

std::vector<duckdb::AggregateFunction> SketchAggregates();

}  // namespace thetis::query
