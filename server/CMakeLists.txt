sheaf_add_library(server PUBLIC sheaf::replication PRIVATE sheaf::host sheaf_dep::fmt)

# The program without its monitor, which is either app/monitor/ or app/no_monitor.cpp.
# The program's own code is not optimised: all its work is done in the libraries.
add_library(sheaf_server_program OBJECT app/main.cpp)
target_link_libraries(sheaf_server_program PUBLIC sheaf::server sheaf_program)
target_include_directories(sheaf_server_program PUBLIC app)
target_compile_options(sheaf_server_program PUBLIC -O0)
sheaf_set_build_options(sheaf_server_program)

# Only the program uses these, so a game that links the libraries builds without them.
if(SHEAF_WITH_METRICS)
    file(GLOB monitor_sources CONFIGURE_DEPENDS app/monitor/*.cpp)
    sheaf_add_program(sheaf-server
        SOURCES ${monitor_sources} LINK sheaf_server_program prometheus-cpp::core sheaf_dep::beast Threads::Threads)
else()
    sheaf_add_program(sheaf-server SOURCES app/no_monitor.cpp LINK sheaf_server_program)
endif()
