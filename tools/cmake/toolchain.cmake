# Choices for the whole build tree, made only when Sheaf is the top-level project.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "Source files in one unity batch")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # g++ collects its own garbage from 128 MiB on. Starting at 512 MiB saves about a tenth of its time.
    add_compile_options(--param=ggc-min-heapsize=524288)
endif()

find_program(SHEAF_CCACHE ccache)
if(SHEAF_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # With a base folder, several checkouts share their cache entries. By default ccache leaves alone whatever makes or
    # uses a precompiled header, and it must: with one from another checkout, g++ includes `#pragma once` files twice.
    set(CMAKE_CXX_COMPILER_LAUNCHER "${CMAKE_COMMAND}" -E env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" "${SHEAF_CCACHE}")
endif()

if(LINUX)
    include(CheckLinkerFlag)
    check_linker_flag(CXX -fuse-ld=mold SHEAF_HAS_MOLD)
endif()
if(SHEAF_HAS_MOLD)
    add_link_options(-fuse-ld=mold)
endif()

if(SHEAF_SANITIZE)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
    add_compile_options(${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_link_options(${sanitizers})
endif()
