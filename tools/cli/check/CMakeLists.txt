sheaf_add_program(sheaf-check SOURCES main.cpp LINK sheaf::core CLI11::CLI11)
# It includes CLI11, which is slow to compile and gains nothing from optimisation.
sheaf_skip_optimisation(sheaf-check)
