thetis_library(catalog
  PUBLIC thetis_segment
  PRIVATE absl::flat_hash_set absl::node_hash_map absl::strings external::sqlite3 protobuf::libprotobuf-lite)

# As a system folder, the generated code is exempt from warnings.
set(generated ${CMAKE_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/catalog/records.pb.cc ${generated}/catalog/records.pb.h
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR}/src --cpp_out ${generated}
          ${CMAKE_CURRENT_SOURCE_DIR}/records.proto
  DEPENDS records.proto)
target_sources(thetis_catalog PRIVATE ${generated}/catalog/records.pb.cc)
target_include_directories(thetis_catalog SYSTEM PRIVATE ${generated})
