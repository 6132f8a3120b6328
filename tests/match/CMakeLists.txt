# Whole matches: a server and its clients together, in one process or as the real programs.

# The server as it is built where prometheus-cpp and Boost.Beast are missing.
set(app "${PROJECT_SOURCE_DIR}/server/app")
sheaf_add_program(sheaf_bare_server SOURCES "${app}/main.cpp" "${app}/no_monitor.cpp" LINK sheaf::server sheaf_program)
target_compile_options(sheaf_bare_server PRIVATE -O0)
set_target_properties(sheaf_bare_server PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

# The tests of bad input and of damaged replays use the private codecs to write what no honest peer would.
sheaf_add_tests(match
    SOURCES bad_input/bank.cpp operation/sidecar.cpp operation/tcp.cpp replay/farm.cpp
    LINK sheaf::testing sheaf_replication_internals arena duel test_child test_games sheaf_dep::zstd
    DEPENDS sheaf-token sheaf_bare_server
    TIMEOUT 300)
target_include_directories(sheaf_match_tests PRIVATE "${PROJECT_SOURCE_DIR}/replication/observers/src")
target_compile_definitions(sheaf_match_tests PRIVATE
    BARE_SERVER_PROGRAM="$<TARGET_FILE:sheaf_bare_server>"
    TOKEN_PROGRAM="$<TARGET_FILE:sheaf-token>"
    DUEL_MODULE="$<TARGET_FILE:duel>"
    FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/replay/fixtures"
    FLEET_FILE="${PROJECT_SOURCE_DIR}/tools/deploy/agones/fleet.yaml"
    ISSUER_FILE="${PROJECT_SOURCE_DIR}/tools/deploy/agones/issuer.yaml"
    MANUAL_FILE="${PROJECT_SOURCE_DIR}/docs/operating.md")
