sheaf_add_tests(replication
    SOURCES sample_game.cpp inventory_game.cpp promises/random_game.cpp promises/promise_game.cpp
    LINK sheaf::testing sheaf::replication nlohmann_json::nlohmann_json
    TIMEOUT 300)
