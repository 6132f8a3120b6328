sheaf_add_library(client PUBLIC sheaf::replication PRIVATE sheaf::host fmt::fmt)

sheaf_add_program(sheaf-client SOURCES app/main.cpp LINK sheaf::client sheaf_program)
# All its work is done in the libraries.
target_compile_options(sheaf-client PRIVATE -O0)
