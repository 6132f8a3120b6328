# CMake builds a precompiled header only as part of a target, and a target needs a source.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
sheaf_add_test_library(test_pch SOURCES "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp" LINK sheaf::testing Catch2::Catch2)
target_precompile_headers(test_pch PRIVATE catch.hpp temp_folder.hpp <sheaf/testing.hpp>)

add_subdirectory(duel)
add_subdirectory(market)

if(NOT linux IN_LIST sheaf_tests_lack)
    sheaf_add_test_library(test_child SOURCES child.cpp LINK sheaf_qa_system)
    target_compile_definitions(test_child PUBLIC
        SERVER_PROGRAM="$<TARGET_FILE:sheaf-server>"
        CLIENT_PROGRAM="$<TARGET_FILE:sheaf-client>")
    add_dependencies(test_child sheaf-server sheaf-client)
endif()

sheaf_add_test_library(test_games
    SOURCES sample/delve.cpp sample/sample_game.cpp promises/promise_game.cpp promises/random_game.cpp
    LINK sheaf::testing)
target_include_directories(test_games PUBLIC sample)
target_precompile_headers(test_games REUSE_FROM test_pch)
