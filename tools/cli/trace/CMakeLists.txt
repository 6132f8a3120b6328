file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources "${CMAKE_CURRENT_SOURCE_DIR}/main.cpp")
# All but the command line, so that the fuzzer can run the commands too.
add_library(sheaf_trace_commands STATIC ${sources})
target_link_libraries(sheaf_trace_commands PUBLIC sheaf::os sheaf::readers sheaf_dep::fmt PRIVATE sheaf::server)
if(SHEAF_WITH_ZSTD)
    target_link_libraries(sheaf_trace_commands PRIVATE sheaf_dep::zstd)
    target_compile_definitions(sheaf_trace_commands PRIVATE SHEAF_HAS_ZSTD)
endif()
target_include_directories(sheaf_trace_commands PUBLIC .)
sheaf_set_build_options(sheaf_trace_commands)

sheaf_add_program(sheaf-trace SOURCES main.cpp LINK sheaf_trace_commands CLI11::CLI11)
# It includes CLI11, which is slow to compile and gains nothing from optimisation.
sheaf_skip_optimisation(sheaf-trace)

include(html/embed_page.cmake)
sheaf_embed_page("${CMAKE_CURRENT_SOURCE_DIR}/html/page" "${CMAKE_CURRENT_BINARY_DIR}/page/page_start.inc")
target_include_directories(sheaf_trace_commands PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/page")
