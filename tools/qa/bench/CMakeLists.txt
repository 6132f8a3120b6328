# Under a sanitizer, neither times nor allocations mean anything.
if(SHEAF_SANITIZE OR NOT SHEAF_WITH_BENCHMARKS)
    return()
endif()

# The scenes are a library, so that the tests play the very same ones.
file(GLOB sources CONFIGURE_DEPENDS scene/*.cpp classes/*.cpp bulk/*.cpp)
add_library(sheaf_bench_scenes STATIC ${sources})
target_include_directories(sheaf_bench_scenes PUBLIC .)
target_link_libraries(sheaf_bench_scenes PUBLIC sheaf::testing sheaf::host sheaf_dep::fmt)
sheaf_set_build_options(sheaf_bench_scenes)

file(GLOB sources CONFIGURE_DEPENDS run/*.cpp)
file(GLOB reports CONFIGURE_DEPENDS report/*.cpp)
sheaf_add_program(sheaf-bench SOURCES main.cpp ${reports} ${sources}
    LINK sheaf_bench_scenes arena sheaf_qa_system sheaf_program CLI11::CLI11
        nlohmann_json::nlohmann_json sheaf_dep::enet ${CMAKE_DL_LIBS})
target_compile_definitions(sheaf-bench PRIVATE SHEAF_NODE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/node")
# They include CLI11 and nlohmann/json, which are slow to compile and gain nothing from optimisation.
set_source_files_properties(main.cpp ${reports} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
# Where the compiler sees both, it warns of `free` on what `new` gave.
set_source_files_properties(run/allocation_tally.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(NOT SHEAF_WITH_MICROBENCHMARKS)
    return()
endif()
sheaf_add_program(sheaf-microbench SOURCES micro/microbenchmarks.cpp micro/bulk_benchmarks.cpp
    LINK sheaf_bench_scenes benchmark::benchmark_main)
target_compile_definitions(sheaf-microbench PRIVATE SHEAF_CONTENT_DIR="${CMAKE_CURRENT_SOURCE_DIR}/micro")
