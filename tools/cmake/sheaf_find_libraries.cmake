# Finds the libraries that Sheaf uses, whose packages and targets differ from one source to the next. It is installed
# with the SDK, whose users need some of them too.

include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

# sheaf_name_dependency(<name> <target>...)
# Defines sheaf_dep::<name> as the first of the targets that exists, if any does.
function(sheaf_name_dependency name)
    foreach(target IN LISTS ARGN)
        if(TARGET ${target} AND NOT TARGET sheaf_dep::${name})
            add_library(sheaf_dep::${name} INTERFACE IMPORTED)
            target_link_libraries(sheaf_dep::${name} INTERFACE ${target})
        endif()
    endforeach()
endfunction()

# sheaf_find_library_files(<name> <header>)
# Defines sheaf_dep::<name> from a header and a library file, for a C library that has no CMake package. It looks in
# <name>_ROOT first. The cache variables <name>_INCLUDE_DIR and <name>_LIBRARY name the files outright.
function(sheaf_find_library_files name header)
    list(PREPEND CMAKE_PREFIX_PATH ${${name}_ROOT} $ENV{${name}_ROOT})
    find_path(${name}_INCLUDE_DIR ${header})
    find_library(${name}_LIBRARY NAMES ${name} lib${name} NAMES_PER_DIR)
    mark_as_advanced(${name}_INCLUDE_DIR ${name}_LIBRARY)
    if(NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY)
        return()
    endif()

    add_library(sheaf_dep::${name} UNKNOWN IMPORTED)
    set_target_properties(sheaf_dep::${name} PROPERTIES
        IMPORTED_LOCATION "${${name}_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIR}")
    if(name STREQUAL "enet" AND WIN32)
        target_link_libraries(sheaf_dep::enet INTERFACE winmm ws2_32)
    elseif(name STREQUAL "sqlite3" AND SHEAF_STATIC)
        target_link_libraries(sheaf_dep::sqlite3 INTERFACE ${CMAKE_DL_LIBS})
    elseif(name STREQUAL "sodium" AND SHEAF_STATIC)
        # Without it MSVC would look for the functions in a DLL.
        target_compile_definitions(sheaf_dep::sodium INTERFACE SODIUM_STATIC)
    endif()
endfunction()

# sheaf_find_library(enet|sodium|sqlite3|zstd)
# Defines sheaf_dep::<name> if the library is found. It takes a target that the project already has, then the library's
# own CMake package, then vcpkg's, and last the bare files. With SHEAF_STATIC it prefers an archive.
function(sheaf_find_library name)
    set(enet_header enet/enet.h)
    set(enet_targets enet::enet unofficial::enet::enet)
    set(sodium_header sodium.h)
    set(sodium_targets sodium::sodium unofficial-sodium::sodium)
    set(sqlite3_header sqlite3.h)
    set(sqlite3_targets SQLite::SQLite3 SQLite3::SQLite3 unofficial::sqlite3::sqlite3)
    set(zstd_header zstd.h)
    set(zstd_targets zstd::libzstd zstd::libzstd_shared zstd::libzstd_static zstd::zstd)
    if(SHEAF_STATIC)
        list(PREPEND zstd_targets zstd::libzstd_static)
        list(PREPEND CMAKE_FIND_LIBRARY_SUFFIXES ${CMAKE_STATIC_LIBRARY_SUFFIX})
    endif()

    sheaf_name_dependency(${name} ${${name}_targets})
    foreach(package IN ITEMS ${name} unofficial-${name})
        if(NOT TARGET sheaf_dep::${name})
            find_package(${package} CONFIG QUIET)
            sheaf_name_dependency(${name} ${${name}_targets})
        endif()
    endforeach()
    if(NOT TARGET sheaf_dep::${name})
        sheaf_find_library_files(${name} ${${name}_header})
    endif()
endfunction()

# sheaf_find_headers(<package> <target> <header> [VERSION <oldest>])
# Defines <target> for a library that needs only its headers: from its own CMake package, or else from a folder that has
# <header>, such as one in CMAKE_INCLUDE_PATH. A cross build often has no more than that.
function(sheaf_find_headers package target header)
    cmake_parse_arguments(PARSE_ARGV 3 arg "" VERSION "")
    if(NOT TARGET ${target})
        find_package(${package} ${arg_VERSION} CONFIG QUIET)
    endif()
    if(TARGET ${target})
        return()
    endif()
    find_path(${package}_INCLUDE_DIR ${header})
    if(${package}_INCLUDE_DIR)
        add_library(${target} INTERFACE IMPORTED)
        target_include_directories(${target} INTERFACE "${${package}_INCLUDE_DIR}")
    endif()
endfunction()

cmake_policy(POP)
