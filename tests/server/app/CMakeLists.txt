# The server's program: its HTTP listener, the live inspector, and the console's commands that read the trace buffer.
sheaf_add_tests(server_app
    SOURCES "${PROJECT_SOURCE_DIR}/tests/match/operation/tcp.cpp"
    LINK sheaf::server sheaf_http test_child sheaf_dep::zstd
    DEPENDS duel sheaf-trace)
target_include_directories(sheaf_server_app_tests PRIVATE "${PROJECT_SOURCE_DIR}/tests/match")
target_compile_definitions(sheaf_server_app_tests PRIVATE
    DUEL_MODULE="$<TARGET_FILE:duel>"
    TRACE_PROGRAM="$<TARGET_FILE:sheaf-trace>")
