thetis_library(base PUBLIC fmt::fmt spdlog::spdlog external::xxhash Threads::Threads
  PRIVATE roaring::roaring)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set_source_files_properties(hash_avx2.cc PROPERTIES COMPILE_OPTIONS -mavx2)
endif()
