thetis_library(session PUBLIC thetis_query thetis_sql thetis_table
  PRIVATE absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::strings)
set_source_files_properties(variables.cc PROPERTIES
  COMPILE_DEFINITIONS THETIS_VERSION="${PROJECT_VERSION}")
