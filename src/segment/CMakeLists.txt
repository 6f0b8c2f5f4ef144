thetis_library(segment PUBLIC thetis_variant PRIVATE hwy::hwy zstd::libzstd_shared absl::flat_hash_map absl::flat_hash_set absl::node_hash_map Boost::headers)
target_compile_options(thetis_segment PRIVATE -O3)
