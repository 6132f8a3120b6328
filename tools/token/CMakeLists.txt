sheaf_add_program(sheaf-token SOURCES main.cpp LINK sheaf::core sheaf::net CLI11::CLI11)
target_include_directories(sheaf-token PRIVATE "${PROJECT_SOURCE_DIR}/replication/app")
# It includes CLI11, which is slow to compile and gains nothing from optimisation.
target_compile_options(sheaf-token PRIVATE -O0)
