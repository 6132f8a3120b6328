sheaf_add_library(observers
    PUBLIC sheaf::replication
    PRIVATE sheaf_replication_internals nlohmann_json::nlohmann_json spdlog::spdlog fmt::fmt PkgConfig::zstd)
# nlohmann/json is slow to compile, so changes to other files should not compile it again.
set_source_files_properties(src/json/json.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
