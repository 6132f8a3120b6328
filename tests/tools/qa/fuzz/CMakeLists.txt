sheaf_add_tests(fuzz LINK sheaf::testing sheaf_fuzz_targets TIMEOUT 300)

set(name "fuzz:a struct with a shared_ptr is a compile error")
add_test(NAME "${name}"
    COMMAND "${CMAKE_COMMAND}"
        "-DCOMPILER=${CMAKE_CXX_COMPILER}"
        "-DCOMPILER_ID=${CMAKE_CXX_COMPILER_ID}"
        "-DFLAGS=${CMAKE_CXX_FLAGS}"
        "-DINCLUDES=$<TARGET_PROPERTY:sheaf::core,INTERFACE_INCLUDE_DIRECTORIES>"
        "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/shared_pointer.cpp.in"
        -P "${PROJECT_SOURCE_DIR}/tests/core/compile_errors/expect_errors.cmake")
set_tests_properties("${name}" PROPERTIES LABELS fuzz TIMEOUT 120)
