# Whole matches: a server and its clients together, in one process or as the real programs.

add_subdirectory(reload)
add_subdirectory(saves)
add_subdirectory(smoothing)
add_subdirectory(split_screen)

# The tests of bad input and of damaged replays use the private codecs to write what no honest peer would.
sheaf_add_tests(match
    SOURCES bad_input/bank.cpp operation/sidecar.cpp operation/tcp.cpp replay/farm.cpp
    LINK sheaf::testing sheaf_replication_internals arena duel test_games
    NEEDS "linux:^programs/|programs_test|websocket_test" "linux:^operation/(agones|full_disk|hang_up|metrics|sidecar|sigterm|tcp)"
    TIMEOUT 300)
target_include_directories(sheaf_match_tests PRIVATE "${PROJECT_SOURCE_DIR}/replication/observers/src")
target_compile_definitions(sheaf_match_tests PRIVATE DUEL_MODULE="$<TARGET_FILE:duel>")
sheaf_test_data(sheaf_match_tests FIXTURES "${CMAKE_CURRENT_SOURCE_DIR}/replay/fixtures")
if(linux IN_LIST sheaf_tests_lack)
    return()
endif()

# The server as it is built where prometheus-cpp and Boost.Beast are missing.
set(app "${PROJECT_SOURCE_DIR}/server/app")
sheaf_add_program(sheaf_bare_server
    SOURCES "${app}/main.cpp" "${app}/buffer_why.cpp" "${app}/no_inspector.cpp" "${app}/no_monitor.cpp"
    LINK sheaf::server sheaf_program sheaf_trace_analysis)
sheaf_skip_optimisation(sheaf_bare_server)
set_target_properties(sheaf_bare_server PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

target_link_libraries(sheaf_match_tests PRIVATE test_child sheaf_dep::zstd)
add_dependencies(sheaf_match_tests sheaf-check sheaf-token sheaf_bare_server market)
target_compile_definitions(sheaf_match_tests PRIVATE
    BARE_SERVER_PROGRAM="$<TARGET_FILE:sheaf_bare_server>"
    CHECK_PROGRAM="$<TARGET_FILE:sheaf-check>"
    ARENA_MODULE="$<TARGET_FILE:arena>"
    MARKET_MODULE="$<TARGET_FILE:market>"
    TOKEN_PROGRAM="$<TARGET_FILE:sheaf-token>"
    FLEET_FILE="${PROJECT_SOURCE_DIR}/tools/deploy/agones/fleet.yaml"
    ISSUER_FILE="${PROJECT_SOURCE_DIR}/tools/deploy/agones/issuer.yaml"
    MANUAL_FILE="${PROJECT_SOURCE_DIR}/docs/operating.md")
