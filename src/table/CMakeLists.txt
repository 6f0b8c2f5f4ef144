thetis_library(table
  PUBLIC thetis_catalog thetis_segment absl::civil_time absl::flat_hash_set
  PRIVATE absl::btree absl::cleanup absl::flat_hash_map absl::strings Boost::headers)
