sheaf_add_tests(core LINK sheaf::core)

# One run of the compiler must print every message that the source expects.
add_test(NAME "core:mistakes in gameplay code are compile errors that say what to do"
    COMMAND "${CMAKE_COMMAND}"
        "-DCOMPILER=${CMAKE_CXX_COMPILER}"
        "-DCOMPILER_ID=${CMAKE_CXX_COMPILER_ID}"
        "-DINCLUDES=$<TARGET_PROPERTY:sheaf::core,INTERFACE_INCLUDE_DIRECTORIES>"
        "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/mistakes.cpp.in"
        -P "${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/expect_errors.cmake")
set_tests_properties("core:mistakes in gameplay code are compile errors that say what to do"
    PROPERTIES LABELS core TIMEOUT 120)
