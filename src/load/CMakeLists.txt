thetis_library(load PUBLIC thetis_query PRIVATE absl::strings hwy::hwy)
