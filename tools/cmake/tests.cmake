# How a folder of tests is declared.

find_package(Catch2 REQUIRED)
include(Catch)

# sheaf_add_tests(<name> [LINK <library>...] [SOURCES <file>...] [DEPENDS <target>...] [TIMEOUT <seconds>])
# Makes the program sheaf_<name>_tests from SOURCES and every *_test.cpp under this folder, and registers each test
# case with CTest as "<name>:<case>". The tests may include tests/support/ and the src/ of the library <name>.
function(sheaf_add_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT" "LINK;SOURCES;DEPENDS")
    if(NOT arg_TIMEOUT)
        set(arg_TIMEOUT 120)
    endif()

    set(target sheaf_${name}_tests)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
    sheaf_add_program(${target} SOURCES ${sources} ${arg_SOURCES} LINK ${arg_LINK} sheaf::host Catch2::Catch2WithMain)
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    target_include_directories(${target} PRIVATE . "${PROJECT_SOURCE_DIR}/tests/support")
    if(EXISTS "${PROJECT_SOURCE_DIR}/${name}/src")
        target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/${name}/src")
    endif()
    # Optimising test code takes far longer than running it.
    target_compile_options(${target} PRIVATE -O0)
    if(arg_DEPENDS)
        add_dependencies(${target} ${arg_DEPENDS})
    endif()

    # Catch2 v2 would otherwise pass a test whose name did not survive the trip through CTest.
    if(Catch2_VERSION VERSION_LESS 3)
        set(must_match --warn NoTests)
    endif()
    catch_discover_tests(${target}
        TEST_PREFIX "${name}:"
        EXTRA_ARGS ${must_match}
        PROPERTIES TIMEOUT ${arg_TIMEOUT} LABELS ${name})
endfunction()
