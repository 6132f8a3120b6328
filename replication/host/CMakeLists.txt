sheaf_add_library(host PUBLIC sheaf::observers sheaf::os HEADERS sheaf_dep::fmt)

# The command line of Sheaf's programs. CLI11 is slow to compile and gains nothing from optimisation.
add_library(sheaf_program STATIC program/program.cpp program/no_linked_modules.cpp)
# The linker takes that file only if the program has no definition of its own, so it must be an object by itself.
set_source_files_properties(program/no_linked_modules.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(sheaf_program PUBLIC sheaf::host)
sheaf_compile_with(sheaf_program CLI11::CLI11)
sheaf_skip_optimisation(sheaf_program)
sheaf_set_build_options(sheaf_program)
