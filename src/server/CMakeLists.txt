thetis_library(server
  PUBLIC thetis_base
  PRIVATE thetis_load thetis_session thetis_sql thetis_types thetis_variant
          absl::strings Boost::headers Boost::json Boost::url OpenSSL::Crypto)
