sheaf_add_module(leak leak.cpp)
sheaf_set_build_options(leak)

sheaf_add_tests(soak SOURCES ../process/child.cpp DEPENDS sheaf-soak leak)
target_include_directories(sheaf_soak_tests PRIVATE ../process "${PROJECT_SOURCE_DIR}/tools/soak")
target_compile_definitions(sheaf_soak_tests PRIVATE
    SERVER_PROGRAM="$<TARGET_FILE:sheaf-server>"
    CLIENT_PROGRAM="$<TARGET_FILE:sheaf-client>"
    SOAK_PROGRAM="$<TARGET_FILE:sheaf-soak>"
    LEAK_MODULE="$<TARGET_FILE:leak>")
