add_executable(bench_generate generate.cc)

add_executable(bench_open open.cc)
target_link_libraries(bench_open PRIVATE thetis_segment fmt::fmt)

# By path, since the libraries of clients.yml are installed only once this program is wanted.
set(clients $ENV{THETIS_CLIENTS_ENV})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS clients.yml)
add_executable(bench_drive drive.cc)
target_compile_options(bench_drive PRIVATE "SHELL:-idirafter ${clients}/include")
target_link_directories(bench_drive PRIVATE ${clients}/lib ${clients}/lib/mariadb)
target_link_libraries(bench_drive PRIVATE pq mariadb CLI11::CLI11 Threads::Threads)

add_custom_target(bench_programs DEPENDS bench_generate bench_open bench_drive)
