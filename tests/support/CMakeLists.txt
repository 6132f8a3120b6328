add_subdirectory(duel)

sheaf_add_test_library(test_child SOURCES child.cpp LINK sheaf_qa_system)
target_compile_definitions(test_child PUBLIC
    SERVER_PROGRAM="$<TARGET_FILE:sheaf-server>"
    CLIENT_PROGRAM="$<TARGET_FILE:sheaf-client>")
add_dependencies(test_child sheaf-server sheaf-client)

sheaf_add_test_library(test_games
    SOURCES sample/sample_game.cpp promises/promise_game.cpp promises/random_game.cpp
    LINK sheaf::testing)
target_include_directories(test_games PUBLIC sample)
