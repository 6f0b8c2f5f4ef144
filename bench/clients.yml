# The client libraries that drive.cc links, for `make bench` and `make lint`.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libpq=18.6
  - mariadb-connector-c=3.4.8
