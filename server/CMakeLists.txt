sheaf_add_library(server PUBLIC sheaf::replication PRIVATE fmt::fmt)

sheaf_add_program(sheaf-server SOURCES app/main.cpp app/serve.cpp LINK sheaf::server CLI11::CLI11)
target_include_directories(sheaf-server PRIVATE "${PROJECT_SOURCE_DIR}/replication/app")
# It includes CLI11, which is slow to compile and gains nothing from optimisation.
target_compile_options(sheaf-server PRIVATE -O0)
