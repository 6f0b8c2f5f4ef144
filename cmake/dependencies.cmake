# Everything here comes from environment.yml, and GoogleTest from tests/environment.yml.
foreach(package absl CLI11 FastFloat fmt hwy mimalloc protobuf roaring simdjson spdlog zstd)
  find_package(${package} CONFIG REQUIRED)
endforeach()
find_package(Boost CONFIG REQUIRED COMPONENTS json url)
find_package(OpenSSL REQUIRED)
find_package(Threads REQUIRED)

# Defines the target external::NAME for a library that ships no CMake package.
function(thetis_external name header)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${ARGN} REQUIRED)
  add_library(external::${name} SHARED IMPORTED)
  set_target_properties(external::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

thetis_external(duckdb duckdb.hpp duckdb-source)
thetis_external(sqlite3 sqlite3.h)
thetis_external(xxhash xxhash.h)

if(THETIS_TESTS)
  find_package(GTest CONFIG REQUIRED PATHS $ENV{THETIS_TEST_ENV} NO_DEFAULT_PATH)
  enable_testing()
endif()
