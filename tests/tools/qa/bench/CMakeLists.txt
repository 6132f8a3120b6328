if(NOT TARGET sheaf-bench)
    return()
endif()

set(allocation_tally "${PROJECT_SOURCE_DIR}/tools/qa/bench/run/allocation_tally.cpp")
set_source_files_properties("${allocation_tally}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
sheaf_add_tests(bench SOURCES rehearsal.cpp "${allocation_tally}"
    LINK sheaf::testing sheaf_bench_scenes test_child DEPENDS sheaf-bench)
target_compile_definitions(sheaf_bench_tests PRIVATE BENCH_PROGRAM="$<TARGET_FILE:sheaf-bench>")
