sheaf_add_tests(replay
    SOURCES farm.cpp ../process/child.cpp
            ../replication/promises/random_game.cpp ../replication/promises/promise_game.cpp
    LINK arena sheaf::testing
    DEPENDS sheaf-server sheaf-client duel duel_armour
    TIMEOUT 300)
target_include_directories(sheaf_replay_tests PRIVATE ../process ../replication "${PROJECT_SOURCE_DIR}/replication/src" "${PROJECT_SOURCE_DIR}/replication/observers/src")
target_compile_definitions(sheaf_replay_tests PRIVATE
    SERVER_PROGRAM="$<TARGET_FILE:sheaf-server>"
    CLIENT_PROGRAM="$<TARGET_FILE:sheaf-client>"
    DUEL_MODULE="$<TARGET_FILE:duel>"
    FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
