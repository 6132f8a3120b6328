sheaf_add_library(client PUBLIC sheaf::replication PRIVATE sheaf::host fmt::fmt)

sheaf_add_program(sheaf-client SOURCES app/main.cpp LINK sheaf::client sheaf::host CLI11::CLI11)
# It includes CLI11, which is slow to compile and gains nothing from optimisation.
target_compile_options(sheaf-client PRIVATE -O0)
