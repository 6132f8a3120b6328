file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
sheaf_add_program(sheaf-trace SOURCES ${sources} LINK sheaf::replication fmt::fmt CLI11::CLI11 PkgConfig::zstd)
target_include_directories(sheaf-trace PRIVATE .)
# It includes CLI11, which is slow to compile and gains nothing from optimisation.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)

include(html/embed_page.cmake)
sheaf_embed_page("${CMAKE_CURRENT_SOURCE_DIR}/html/page" "${CMAKE_CURRENT_BINARY_DIR}/page/page_start.inc")
target_include_directories(sheaf-trace PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/page")
# Alone, so that a change to the page compiles one small file.
set_source_files_properties(html/page_file.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
