cmake_minimum_required(VERSION 3.25)
project(sheaf VERSION 0.1.0 DESCRIPTION "Gameplay objects replicated from a server to its clients" LANGUAGES CXX)

option(SHEAF_STATIC "Build static libraries, for programs that link their game in and load no module files" OFF)
include(CMakeDependentOption)
# The tests load module files.
cmake_dependent_option(SHEAF_BUILD_TESTS "Build Sheaf's tests" ${PROJECT_IS_TOP_LEVEL} "NOT SHEAF_STATIC" OFF)
option(SHEAF_INSTALL "Add Sheaf to what `cmake --install` installs" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(SHEAF_HEADER_ONLY_DEPENDENCIES "Compile fmt, spdlog and toml++ from their headers" OFF
    "NOT SHEAF_STATIC" ON)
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
set(sdk_libraries core net replication observers host server client readers testing)
set(sdk_programs sheaf-server sheaf-client sheaf-check sheaf-token sheaf-trace)
foreach(folder IN ITEMS core net replication server client tools/readers tools/testing)
    add_subdirectory(${folder})
endforeach()
sheaf_add_subdirectories(tools/cli)
foreach(program IN LISTS sdk_programs)
    add_executable(sheaf::${program} ALIAS ${program})
endforeach()

if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(tools/samples/arena)
    add_subdirectory(tools/samples/arena_window)
    sheaf_add_subdirectories(tools/qa)
    add_custom_target(sheaf_without_tests)
    sheaf_depend_on_folder(sheaf_without_tests "${PROJECT_SOURCE_DIR}")

    if(SHEAF_BUILD_TESTS)
        enable_testing()
        add_subdirectory(tests)
    endif()
endif()

if(SHEAF_INSTALL)
    include(tools/cmake/install.cmake)
endif()
