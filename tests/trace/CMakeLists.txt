sheaf_add_tests(trace LINK sheaf::replication arena PkgConfig::zstd SOURCES scratch.cpp sample_trace.cpp DEPENDS sheaf-trace)
target_compile_definitions(sheaf_trace_tests PRIVATE SHEAF_TRACE_PROGRAM="$<TARGET_FILE:sheaf-trace>")

# Real matches are played with the replication tests' game.
target_sources(sheaf_trace_tests PRIVATE ../replication/sample_game.cpp)
target_include_directories(sheaf_trace_tests PRIVATE ../replication)
target_link_libraries(sheaf_trace_tests PRIVATE sheaf::testing)
target_compile_definitions(sheaf_trace_tests PRIVATE SHEAF_TRACE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
