thetis_library(types PUBLIC thetis_base absl::inlined_vector
  PRIVATE absl::strings roaring::roaring FastFloat::fast_float)
