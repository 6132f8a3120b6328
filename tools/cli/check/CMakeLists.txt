sheaf_add_program(sheaf-check SOURCES main.cpp LINK sheaf_program)
