# Hot reload: in one process with two builds in two namespaces, and with real files under the real programs.
sheaf_add_tests(reload SOURCES keep.cpp LINK sheaf::testing NEEDS linux:files_test modules:linked_modules_test)
if(modules IN_LIST sheaf_tests_lack)
    return()
endif()

# Both builds have the same file name and the same symbols.
foreach(build IN ITEMS 1 2)
    sheaf_add_test_module(probe_${build} probe.cpp)
    target_compile_definitions(probe_${build} PRIVATE SHEAF_PROBE_BUILD=${build})
    set_target_properties(probe_${build} PROPERTIES
        OUTPUT_NAME probe
        ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${build}"
        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${build}"
        RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${build}")
endforeach()
sheaf_add_test_module(probe_user probe_user.cpp)
target_link_libraries(probe_user PRIVATE probe_1)
set_target_properties(probe_user PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/1")

# The other order of loading needs a pair of its own, since no library leaves a process.
sheaf_add_test_module(gauge gauge.cpp)
sheaf_add_test_module(gauge_user gauge.cpp)
target_compile_definitions(gauge_user PRIVATE SHEAF_GAUGE_USER)
target_link_libraries(gauge_user PRIVATE gauge)
set_target_properties(gauge gauge_user PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/gauge"
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/gauge")

add_dependencies(sheaf_reload_tests probe_1 probe_2 probe_user gauge_user)
target_compile_definitions(sheaf_reload_tests PRIVATE
    FIRST_PROBE="$<TARGET_FILE:probe_1>"
    SECOND_PROBE="$<TARGET_FILE:probe_2>"
    PROBE_USER="$<TARGET_FILE:probe_user>"
    GAUGE="$<TARGET_FILE:gauge>"
    GAUGE_USER="$<TARGET_FILE:gauge_user>")
if(linux IN_LIST sheaf_tests_lack)
    return()
endif()

target_link_libraries(sheaf_reload_tests PRIVATE test_child)
add_dependencies(sheaf_reload_tests arena sheaf-trace)
target_compile_definitions(sheaf_reload_tests PRIVATE TRACE_PROGRAM="$<TARGET_FILE:sheaf-trace>")
