file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
sheaf_add_program(sheaf-trace SOURCES ${sources} LINK sheaf::replication fmt::fmt CLI11::CLI11)
target_include_directories(sheaf-trace PRIVATE .)
# It includes CLI11, which is slow to compile and gains nothing from optimisation.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
