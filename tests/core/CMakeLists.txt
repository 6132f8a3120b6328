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

add_test(NAME "core:no private name of a base class hides a name of the game"
    COMMAND "${CMAKE_COMMAND}"
        "-DCOMPILER=${CMAKE_CXX_COMPILER}"
        "-DINCLUDES=$<TARGET_PROPERTY:sheaf::core,INTERFACE_INCLUDE_DIRECTORIES>"
        "-DHEADERS=${PROJECT_SOURCE_DIR}/core/include"
        "-DSOURCE=${CMAKE_CURRENT_BINARY_DIR}/private_names.cpp"
        -P "${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/private_names.cmake")
set_tests_properties("core:no private name of a base class hides a name of the game" PROPERTIES LABELS core TIMEOUT 120)
