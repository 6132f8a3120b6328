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

# sheaf_find_library(enet|sodium|zstd)
# Defines sheaf_dep::<name> if the library is found. It takes a target that the project already has, then the library's
# own CMake package, then vcpkg's, and last the module in find/. With SHEAF_STATIC it prefers an archive.
function(sheaf_find_library name)
    set(enet_targets enet::enet unofficial::enet::enet)
    set(sodium_targets sodium::sodium unofficial-sodium::sodium)
    set(zstd_targets zstd::libzstd zstd::libzstd_shared zstd::libzstd_static zstd::zstd)
    if(SHEAF_STATIC)
        list(PREPEND zstd_targets zstd::libzstd_static)
        list(PREPEND CMAKE_FIND_LIBRARY_SUFFIXES ${CMAKE_STATIC_LIBRARY_SUFFIX})
    endif()

    set(CMAKE_MODULE_PATH "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/find")
    sheaf_name_dependency(${name} ${${name}_targets})
    foreach(search IN ITEMS "${name};CONFIG" "unofficial-${name};CONFIG" "${name};MODULE")
        if(NOT TARGET sheaf_dep::${name})
            find_package(${search} QUIET)
            sheaf_name_dependency(${name} ${${name}_targets})
        endif()
    endforeach()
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
