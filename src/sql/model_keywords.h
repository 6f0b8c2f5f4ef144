#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "catalog/schema.h"

// How key models and aggregations are written in SQL.
namespace thetis {

inline constexpr auto kModelKeywords = std::to_array<std::pair<KeyModel, std::string_view>>({
    {KeyModel::kDuplicate, "DUPLICATE KEY"},
    {KeyModel::kUnique, "UNIQUE KEY"},
    {KeyModel::kAggregate, "AGGREGATE KEY"},
});

inline constexpr auto kAggregationKeywords =
    std::to_array<std::pair<Aggregation, std::string_view>>({
        {Aggregation::kNone, "NONE"},
        {Aggregation::kSum, "SUM"},
        {Aggregation::kMin, "MIN"},
        {Aggregation::kMax, "MAX"},
        {Aggregation::kReplace, "REPLACE"},
        {Aggregation::kReplaceIfNotNull, "REPLACE_IF_NOT_NULL"},
        {Aggregation::kBitmapUnion, "BITMAP_UNION"},
        {Aggregation::kHllUnion, "HLL_UNION"},
    });

// Both lists are in the order of their enums.
constexpr std::string_view KeywordOf(KeyModel model) {
  return kModelKeywords.at(std::to_underlying(model)).second;
}
constexpr std::string_view KeywordOf(Aggregation aggregation) {
  return kAggregationKeywords.at(std::to_underlying(aggregation)).second;
}

}  // namespace thetis
