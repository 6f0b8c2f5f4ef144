#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "catalog/schema.h"
#include "session/properties.h"

// The PROPERTIES of a table.
namespace thetis {

inline constexpr const char* kMergeOnWriteProperty = "enable_unique_key_merge_on_write";
inline constexpr const char* kFlexibleUpdatesProperty = "enable_unique_key_skip_bitmap_column";
inline constexpr const char* kSequenceColumnProperty = "function_column.sequence_col";
inline constexpr const char* kSequenceTypeProperty = "function_column.sequence_type";
inline constexpr const char* kWithoutKeysProperty = "enable_duplicate_without_keys_by_default";
inline constexpr const char* kPartitionSizeProperty = "estimate_partition_size";

inline constexpr uint32_t kMaxBucketCount = 1024;

// Returns false, without checking it, if the property does not ask for a number of copies.
bool CheckReplicationProperty(std::string_view key, std::string_view value,
                              std::vector<std::string>& warnings);

// Checks each property by itself. A value that is one of a few words comes back in one spelling,
// such as "true". Adds to `warnings`.
Properties ReadTableProperties(std::span<const ast::Property> list,
                               std::vector<std::string>& warnings);

// Checks that the table is of the kind that its properties are for.
void CheckPropertiesApply(const TableSchema& schema);

// ALTER TABLE ... SET
void ChangeTableProperties(std::span<const ast::Property> list, TableSchema& schema,
                           std::vector<std::string>& warnings);

// Of properties that ReadTableProperties gave.
bool IsEnabled(const Properties& properties, const std::string& key);

// The buckets of a partition under BUCKETS AUTO, when there is no other to learn from.
uint32_t EstimateBucketCount(const Properties& properties);

}  // namespace thetis
