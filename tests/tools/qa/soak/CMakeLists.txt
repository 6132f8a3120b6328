sheaf_add_test_module(leak leak.cpp)

sheaf_add_tests(soak LINK test_child DEPENDS sheaf-soak leak)
target_include_directories(sheaf_soak_tests PRIVATE "${PROJECT_SOURCE_DIR}/tools/qa/soak")
target_compile_definitions(sheaf_soak_tests PRIVATE
    SOAK_PROGRAM="$<TARGET_FILE:sheaf-soak>"
    LEAK_MODULE="$<TARGET_FILE:leak>")
