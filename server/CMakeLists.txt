sheaf_add_library(server PUBLIC sheaf::replication PRIVATE sheaf::host fmt::fmt)

# All of the program but its monitor, of which there are two kinds.
add_library(sheaf_server_program OBJECT app/main.cpp app/serve.cpp)
target_link_libraries(sheaf_server_program PUBLIC sheaf::server sheaf::host PRIVATE CLI11::CLI11)
target_include_directories(sheaf_server_program PUBLIC app)
sheaf_set_build_options(sheaf_server_program)
# It includes CLI11, which is slow to compile and gains nothing from optimisation.
target_compile_options(sheaf_server_program PRIVATE -O0)

# Only the program uses these, so a game that links the libraries builds without them.
pkg_check_modules(sheaf_monitor QUIET IMPORTED_TARGET prometheus-cpp-core cpp-httplib>=0.11)
if(sheaf_monitor_FOUND)
    find_package(Threads REQUIRED)
    file(GLOB monitor_sources CONFIGURE_DEPENDS app/monitor/*.cpp)
    sheaf_add_program(sheaf-server
        SOURCES ${monitor_sources} LINK sheaf_server_program PkgConfig::sheaf_monitor Threads::Threads)
    # It includes cpp-httplib, which is slow to compile too.
    set_source_files_properties(app/monitor/http.cpp PROPERTIES COMPILE_OPTIONS -O0)
else()
    message(STATUS "sheaf-server will lack --metrics and --agones, which need prometheus-cpp and cpp-httplib "
        "(on Debian: prometheus-cpp-dev libcpp-httplib-dev)")
    sheaf_add_program(sheaf-server SOURCES app/no_monitor.cpp LINK sheaf_server_program)
endif()
