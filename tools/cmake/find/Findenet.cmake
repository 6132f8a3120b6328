# Finds ENet where it has no CMake package, and defines the target enet::enet.

find_path(enet_INCLUDE_DIR enet/enet.h)
find_library(enet_LIBRARY NAMES enet)
mark_as_advanced(enet_INCLUDE_DIR enet_LIBRARY)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(enet REQUIRED_VARS enet_LIBRARY enet_INCLUDE_DIR)

if(enet_FOUND AND NOT TARGET enet::enet)
    add_library(enet::enet UNKNOWN IMPORTED)
    set_target_properties(enet::enet PROPERTIES
        IMPORTED_LOCATION "${enet_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${enet_INCLUDE_DIR}")
    if(WIN32)
        target_link_libraries(enet::enet INTERFACE winmm ws2_32)
    endif()
endif()
