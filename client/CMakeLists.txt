sheaf_add_library(client PUBLIC sheaf::replication PRIVATE sheaf::host sheaf_dep::fmt)

sheaf_add_program(sheaf-client SOURCES app/main.cpp LINK sheaf::client sheaf_program)
# All its work is done in the libraries.
target_compile_options(sheaf-client PRIVATE -O0)
