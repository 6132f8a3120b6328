# Finds the C libraries that Sheaf links, whose packages and targets have different names from one source to the next.
# It is installed with a static SDK, whose users link them too.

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

cmake_policy(POP)
