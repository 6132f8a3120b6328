sheaf_add_tests(trace SOURCES scratch.cpp sample_trace.cpp
    LINK sheaf::testing sheaf_trace_analysis arena test_games sheaf_dep::zstd DEPENDS sheaf-trace)
target_compile_definitions(sheaf_trace_tests PRIVATE
    SHEAF_TRACE_PROGRAM="$<TARGET_FILE:sheaf-trace>"
    SHEAF_TRACE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
