thetis_library(types PUBLIC thetis_base absl::inlined_vector
  PRIVATE absl::strings roaring::roaring FastFloat::fast_float simdjson::simdjson)
# GCC mistakes moving an empty InlinedVector for a read of its storage.
set_source_files_properties(bitmap.cc PROPERTIES COMPILE_OPTIONS -Wno-maybe-uninitialized)
