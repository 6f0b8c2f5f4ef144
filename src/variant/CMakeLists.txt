thetis_library(variant PUBLIC thetis_types simdjson::simdjson absl::flat_hash_map)
target_link_libraries(thetis_variant PRIVATE absl::strings hwy::hwy)

# At -O2, GCC does not vectorize a loop of unknown length.
set_source_files_properties(variant_cast.cc PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
