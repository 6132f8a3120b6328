# What reads and explains traces. The server's program links it for `why` and `--inspect`, so it cannot use the server.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(FILTER sources EXCLUDE REGEX "^(main\\.cpp|all_commands\\.cpp|save/)")
add_library(sheaf_trace_analysis STATIC ${sources})
target_link_libraries(sheaf_trace_analysis PUBLIC sheaf::os sheaf::readers "$<BUILD_INTERFACE:sheaf_dep::fmt>")
if(SHEAF_WITH_ZSTD)
    target_link_libraries(sheaf_trace_analysis PRIVATE sheaf_dep::zstd)
    target_compile_definitions(sheaf_trace_analysis PRIVATE SHEAF_HAS_ZSTD)
endif()
target_include_directories(sheaf_trace_analysis PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
sheaf_set_build_options(sheaf_trace_analysis)

include(html/embed_page.cmake)
sheaf_embed_page("${CMAKE_CURRENT_SOURCE_DIR}/html/page" "${CMAKE_CURRENT_BINARY_DIR}/page/page_start.inc")
target_include_directories(sheaf_trace_analysis PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/page")

# All but the command line, so that the fuzzer can run the commands too.
file(GLOB save_sources CONFIGURE_DEPENDS save/*.cpp)
add_library(sheaf_trace_commands STATIC all_commands.cpp ${save_sources})
target_link_libraries(sheaf_trace_commands PUBLIC sheaf_trace_analysis PRIVATE sheaf::server)
sheaf_set_build_options(sheaf_trace_commands)

sheaf_add_program(sheaf-trace SOURCES main.cpp LINK sheaf_trace_commands CLI11::CLI11)
# It includes CLI11, which is slow to compile and gains nothing from optimisation.
sheaf_skip_optimisation(sheaf-trace)
