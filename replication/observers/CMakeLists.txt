sheaf_add_library(observers
    PUBLIC sheaf::replication
    PRIVATE sheaf_replication_internals nlohmann_json::nlohmann_json spdlog::spdlog fmt::fmt PkgConfig::zstd)
