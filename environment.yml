# What building and running Thetis needs. Tests and benchmarks add their own files.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14.4.0
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - mold=2.40.4
  - python=3.12.15
  - unearth=0.18.3
  - libduckdb=1.5.1
  - simdjson=4.6.11
  - libhwy=1.4.0
  - libabseil=20260107.1
  - libprotobuf=6.33.5
  - libboost-devel=1.91.0
  - libsqlite=3.54.1
  - openssl=3.6.5
  - zstd=1.5.7
  - croaring=4.7.0
  - xxhash=0.8.3
  - fast_float=8.1.0
  - mimalloc=3.2.7
  - fmt=12.1.0
  - spdlog=1.17.0
  - cli11=2.7.2
