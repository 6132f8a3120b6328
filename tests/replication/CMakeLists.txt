sheaf_add_tests(replication
    SOURCES sample_game.cpp inventory_game.cpp promises/random_game.cpp promises/promise_game.cpp
        "${PROJECT_SOURCE_DIR}/tools/soak/lossy_wire.cpp"
    LINK sheaf::testing sheaf::replication nlohmann_json::nlohmann_json
    TIMEOUT 300)
target_include_directories(sheaf_replication_tests PRIVATE "${PROJECT_SOURCE_DIR}/tools/soak")
