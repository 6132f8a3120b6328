# How a folder of tests is declared.

include(Catch)

# sheaf_set_test_options(<target>)
# The options of all test code, whether a test program or a library that several of them share.
function(sheaf_set_test_options target)
    sheaf_set_build_options(${target})
    target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/tests/support")
    # Optimising test code takes far longer than running it.
    sheaf_skip_optimisation(${target})
    if(CMAKE_SIZEOF_VOID_P EQUAL 4)
        # Tests index with the small 64-bit numbers that they have drawn.
        target_compile_options(${target} PRIVATE -Wno-shorten-64-to-32 -Wno-narrowing)
    endif()
    # No handler around each assertion: an unexpected exception then fails its whole test case.
    target_compile_definitions(${target} PRIVATE CATCH_CONFIG_FAST_COMPILE)
endfunction()

# sheaf_add_test_module(<name> <source>...)
# A game module that only tests load.
function(sheaf_add_test_module name)
    sheaf_add_module(${name} ${ARGN})
    sheaf_set_test_options(${name})
endfunction()

# sheaf_add_test_library(<name> SOURCES <file>... [LINK <library>...])
# A fixture that is compiled once for several test programs. Those that link it may include from this folder.
function(sheaf_add_test_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
    add_library(${name} STATIC ${arg_SOURCES})
    target_include_directories(${name} PUBLIC .)
    target_link_libraries(${name} PUBLIC ${arg_LINK})
    sheaf_set_test_options(${name})
endfunction()

# sheaf_add_tests(<name> [LINK <library>...] [SOURCES <file>...] [DEPENDS <target>...] [TIMEOUT <seconds>]
#                 [NEEDS <capability>:<regex>...])
# Makes the program sheaf_<name>_tests from SOURCES and every *_test.cpp under this folder, except in subfolders that
# have their own CMakeLists.txt. Registers each test case with CTest as "<name>:<case>", with the label <name>.
# The tests may include tests/support/ and the src/ of the library <name>. If LINK names sheaf::testing, they share
# one precompiled header of it and Catch2.
# For each capability in `sheaf_tests_lack`, it leaves out the files that NEEDS matches and the cases with that tag.
function(sheaf_add_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT" "LINK;SOURCES;DEPENDS;NEEDS")
    if(NOT arg_TIMEOUT)
        set(arg_TIMEOUT 120)
    endif()

    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.cpp)
    file(GLOB nested_lists RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
    foreach(list IN LISTS nested_lists)
        cmake_path(GET list PARENT_PATH nested)
        list(FILTER sources EXCLUDE REGEX "^${nested}/")
    endforeach()

    list(APPEND sources ${arg_SOURCES})
    foreach(need IN LISTS arg_NEEDS)
        string(REGEX MATCH "^([a-z0-9]+):(.*)" need "${need}")
        if(CMAKE_MATCH_1 IN_LIST sheaf_tests_lack)
            list(FILTER sources EXCLUDE REGEX "${CMAKE_MATCH_2}")
        endif()
    endforeach()
    if(sheaf_tests_lack)
        list(JOIN sheaf_tests_lack "]~[" tags)
        set(selection TEST_SPEC "~[.]~[${tags}]")
    endif()

    set(target sheaf_${name}_tests)
    add_executable(${target} ${sources})
    sheaf_use_utf8(${target})
    target_link_libraries(${target} PRIVATE ${arg_LINK} sheaf::host sheaf::readers Catch2::Catch2WithMain)
    sheaf_set_test_options(${target})
    # On Windows it stays with the DLLs, and in a static build with the modules' content.
    if(NOT WIN32 AND NOT SHEAF_STATIC)
        set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    endif()
    if(sheaf::testing IN_LIST arg_LINK)
        target_precompile_headers(${target} REUSE_FROM test_pch)
    endif()
    target_include_directories(${target} PRIVATE .)
    if(EXISTS "${PROJECT_SOURCE_DIR}/${name}/src")
        target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/${name}/src")
    endif()
    if(arg_DEPENDS)
        add_dependencies(${target} ${arg_DEPENDS})
    endif()

    # Catch2 v2 would otherwise pass a test whose name did not survive the trip through CTest.
    if(Catch2_VERSION VERSION_LESS 3)
        set(must_match --warn NoTests)
    endif()
    catch_discover_tests(${target}
        ${selection}
        TEST_PREFIX "${name}:"
        EXTRA_ARGS ${must_match}
        PROPERTIES TIMEOUT ${arg_TIMEOUT} LABELS ${name})
endfunction()
