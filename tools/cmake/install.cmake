# What `cmake --install` puts in a prefix. Nothing there holds an absolute path, so the prefix can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# sheaf_find_libraries_from(<target> <folder>)
# Lets <target>, once installed in <folder> of the prefix, find Sheaf's libraries.
function(sheaf_find_libraries_from target folder)
    if(SHEAF_STATIC)
        return()
    endif()
    cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
    file(RELATIVE_PATH route "${folder}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${route}")
endfunction()

foreach(library IN LISTS sdk_libraries)
    sheaf_find_libraries_from(sheaf_${library} "${CMAKE_INSTALL_LIBDIR}")
    install(TARGETS sheaf_${library} EXPORT sheaf-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    get_target_property(folder sheaf_${library} SOURCE_DIR)
    if(EXISTS "${folder}/include")
        install(DIRECTORY "${folder}/include/" "${PROJECT_BINARY_DIR}/exports/${library}/" TYPE INCLUDE
            FILES_MATCHING PATTERN *.hpp)
    endif()
endforeach()

foreach(program IN LISTS sdk_programs)
    sheaf_find_libraries_from(${program} "${CMAKE_INSTALL_BINDIR}")
    install(TARGETS ${program} EXPORT sheaf-targets)
endforeach()

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/sheaf")
if(SHEAF_STATIC)
    set_target_properties(sheaf_program PROPERTIES EXPORT_NAME program)
    set_target_properties(sheaf_trace_analysis PROPERTIES EXPORT_NAME trace_analysis)
    install(TARGETS sheaf_program sheaf_trace_analysis sheaf_server_main sheaf_client_main EXPORT sheaf-targets)
    if(TARGET sheaf_http)
        set_target_properties(sheaf_http PROPERTIES EXPORT_NAME http)
        install(TARGETS sheaf_http EXPORT sheaf-targets)
    endif()
    set(linked_libraries sodium)
    if(SHEAF_WITH_ENET)
        list(APPEND linked_libraries enet)
    endif()
    if(SHEAF_WITH_SQLITE)
        list(APPEND linked_libraries sqlite3)
    endif()
    if(SHEAF_WITH_ZSTD)
        list(APPEND linked_libraries zstd)
    endif()
endif()
install(EXPORT sheaf-targets NAMESPACE sheaf:: DESTINATION "${package_folder}")
configure_package_config_file(tools/cmake/sheaf-config.cmake.in package/sheaf-config.cmake
    INSTALL_DESTINATION "${package_folder}" NO_SET_AND_CHECK_MACRO)
# What builds against one release builds against every later one.
write_basic_package_version_file(package/sheaf-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
    "${PROJECT_BINARY_DIR}/package/sheaf-config.cmake"
    "${PROJECT_BINARY_DIR}/package/sheaf-config-version.cmake"
    tools/cmake/sheaf_add_module.cmake
    tools/cmake/sheaf_find_libraries.cmake
    DESTINATION "${package_folder}")

if(PROJECT_IS_TOP_LEVEL)
    if(NOT SHEAF_STATIC)
        # It is looked for in a subfolder of the one that holds Sheaf's libraries.
        if(WIN32)
            set(arena_folder "${CMAKE_INSTALL_BINDIR}/sheaf")
        else()
            set(arena_folder "${CMAKE_INSTALL_LIBDIR}/sheaf")
        endif()
        sheaf_find_libraries_from(arena "${arena_folder}")
        install(TARGETS arena LIBRARY DESTINATION "${arena_folder}" RUNTIME DESTINATION "${arena_folder}")
        install(DIRECTORY tools/samples/arena/content/ DESTINATION "${arena_folder}/arena.content")
    endif()

    install(DIRECTORY tools/samples/starter tools/samples/cards tools/samples/rpg tools/samples/derby
        DESTINATION "${CMAKE_INSTALL_DATADIR}/sheaf" PATTERN build EXCLUDE)
    install(DIRECTORY tools/deploy/agones DESTINATION "${CMAKE_INSTALL_DATADIR}/sheaf")
    install(FILES README.md TYPE DOC OPTIONAL)
    install(DIRECTORY docs TYPE DOC)
    include(tools/cmake/package.cmake)
endif()
