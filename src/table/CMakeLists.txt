thetis_library(table PUBLIC thetis_catalog thetis_segment PRIVATE absl::strings absl::cleanup)
