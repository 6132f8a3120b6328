sheaf_add_library(client PUBLIC sheaf::replication PRIVATE fmt::fmt)

sheaf_add_program(sheaf-client SOURCES app/main.cpp LINK sheaf::client CLI11::CLI11)
target_include_directories(sheaf-client PRIVATE "${PROJECT_SOURCE_DIR}/replication/app")
# It includes CLI11, which is slow to compile and gains nothing from optimisation.
target_compile_options(sheaf-client PRIVATE -O0)
