sheaf_add_program(sheaf-check SOURCES main.cpp LINK sheaf::core CLI11::CLI11)
