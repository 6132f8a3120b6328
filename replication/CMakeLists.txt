sheaf_add_library(replication
    PUBLIC sheaf::core sheaf::net
    PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog fmt::fmt)
