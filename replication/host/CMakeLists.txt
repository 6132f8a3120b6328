sheaf_add_library(host PUBLIC sheaf::observers PRIVATE sheaf_dep::fmt)

# The command line of Sheaf's programs. CLI11 is slow to compile and gains nothing from optimisation.
add_library(sheaf_program STATIC program/program.cpp)
target_link_libraries(sheaf_program PUBLIC sheaf::host PRIVATE CLI11::CLI11)
target_compile_options(sheaf_program PRIVATE -O0)
sheaf_set_build_options(sheaf_program)
