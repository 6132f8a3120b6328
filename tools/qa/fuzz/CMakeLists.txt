option(SHEAF_FUZZ "Build sheaf-fuzz, which needs the compiler and flags of the fuzz preset" OFF)
if(NOT (SHEAF_WITH_ENET AND SHEAF_WITH_WEBSOCKET AND SHEAF_WITH_ZSTD))
    if(SHEAF_FUZZ)
        message(FATAL_ERROR "SHEAF_FUZZ needs ENet, WebSocket and zstd")
    endif()
    return()
endif()

# Sources and not a library, so that only the fuzzer and the tests pay for compiling them, each with its own options.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources "${CMAKE_CURRENT_SOURCE_DIR}/main.cpp")
add_library(sheaf_fuzz_targets INTERFACE)
target_sources(sheaf_fuzz_targets INTERFACE ${sources})
target_include_directories(sheaf_fuzz_targets INTERFACE
    . "${PROJECT_SOURCE_DIR}/net/src" "${PROJECT_SOURCE_DIR}/replication/src" "${PROJECT_SOURCE_DIR}/replication/observers/src" "${PROJECT_SOURCE_DIR}/tests/support")
target_link_libraries(sheaf_fuzz_targets INTERFACE sheaf::testing sheaf::host sheaf_trace_commands sheaf_dep::zstd)

if(SHEAF_FUZZ)
    sheaf_add_program(sheaf-fuzz SOURCES main.cpp LINK sheaf_fuzz_targets)
    target_link_options(sheaf-fuzz PRIVATE -fsanitize=fuzzer)
    # These are slow to compile, and a change to another file should not compile them again.
    set_source_files_properties(game/classes.cpp targets/archive.cpp targets/save.cpp
        PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
