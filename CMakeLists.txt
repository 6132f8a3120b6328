cmake_minimum_required(VERSION 3.25)
project(sheaf VERSION 0.1.0 DESCRIPTION "Gameplay objects replicated from a server to its clients" LANGUAGES CXX)

option(SHEAF_BUILD_TESTS "Build Sheaf's tests" ${PROJECT_IS_TOP_LEVEL})
option(SHEAF_INSTALL "Add Sheaf to what `cmake --install` installs" ${PROJECT_IS_TOP_LEVEL})
option(SHEAF_WARNINGS_AS_ERRORS "Fail the build on a compiler warning in Sheaf's code" OFF)
option(SHEAF_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL)
    include(tools/cmake/toolchain.cmake)
elseif(NOT DEFINED CMAKE_RUNTIME_OUTPUT_DIRECTORY)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
endif()
include(tools/cmake/dependencies.cmake)
include(tools/cmake/targets.cmake)
include(tools/cmake/sheaf_add_module.cmake)

# The SDK, which is all that another project gets.
set(sdk_tools tools/testing tools/check tools/token tools/trace)
set(sdk_libraries core net replication server client testing)
set(sdk_programs sheaf-server sheaf-client sheaf-check sheaf-token sheaf-trace)
foreach(folder IN ITEMS core net replication server client ${sdk_tools})
    add_subdirectory(${folder})
endforeach()
foreach(program IN LISTS sdk_programs)
    add_executable(sheaf::${program} ALIAS ${program})
endforeach()

if(PROJECT_IS_TOP_LEVEL)
    sheaf_add_subdirectories(tools EXCEPT ${sdk_tools} tools/starter)
    add_custom_target(sheaf_without_tests)
    sheaf_depend_on_folder(sheaf_without_tests "${PROJECT_SOURCE_DIR}")

    if(SHEAF_BUILD_TESTS)
        enable_testing()
        include(tools/cmake/tests.cmake)
        sheaf_add_subdirectories(tests)

        # A project of its own. Building it here too puts it under Sheaf's warnings, sanitizers and linters.
        add_subdirectory(tools/starter)
        sheaf_set_build_options(starter)
        sheaf_set_build_options(starter_test)
    endif()
endif()

if(SHEAF_INSTALL)
    include(tools/cmake/install.cmake)
endif()
