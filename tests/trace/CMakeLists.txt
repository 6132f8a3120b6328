sheaf_add_tests(trace LINK sheaf::replication SOURCES scratch.cpp sample_trace.cpp DEPENDS sheaf-trace)
target_compile_definitions(sheaf_trace_tests PRIVATE SHEAF_TRACE_PROGRAM="$<TARGET_FILE:sheaf-trace>")
