sheaf_add_tests(core LINK sheaf::core NEEDS linux:posix_test)

if(linux IN_LIST sheaf_tests_lack)
    return()
endif()

# One run of the compiler must print every message that the source expects.
function(sheaf_expect_errors name source)
    add_test(NAME "core:${name}"
        COMMAND "${CMAKE_COMMAND}"
            "-DCOMPILER=${CMAKE_CXX_COMPILER}"
            "-DCOMPILER_ID=${CMAKE_CXX_COMPILER_ID}"
            "-DFLAGS=${CMAKE_CXX_FLAGS}"
            "-DINCLUDES=$<TARGET_PROPERTY:sheaf::core,INTERFACE_INCLUDE_DIRECTORIES>"
            "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/${source}"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/expect_errors.cmake")
    set_tests_properties("core:${name}" PROPERTIES LABELS core TIMEOUT 120)
endfunction()
sheaf_expect_errors("mistakes in gameplay code are compile errors that say what to do" mistakes.cpp.in)
sheaf_expect_errors("forms of cereal's that cannot replicate are compile errors" cereal_forms.cpp.in)

add_test(NAME "core:no private name of a base class hides a name of the game"
    COMMAND "${CMAKE_COMMAND}"
        "-DCOMPILER=${CMAKE_CXX_COMPILER}"
        "-DFLAGS=${CMAKE_CXX_FLAGS}"
        "-DINCLUDES=$<TARGET_PROPERTY:sheaf::core,INTERFACE_INCLUDE_DIRECTORIES>"
        "-DHEADERS=${PROJECT_SOURCE_DIR}/core/include"
        "-DSOURCE=${CMAKE_CURRENT_BINARY_DIR}/private_names.cpp"
        -P "${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/private_names.cmake")
set_tests_properties("core:no private name of a base class hides a name of the game" PROPERTIES LABELS core TIMEOUT 120)
