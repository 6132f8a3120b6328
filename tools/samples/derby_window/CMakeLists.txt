add_library(derby_window STATIC scene.cpp window.cpp)
target_include_directories(derby_window PUBLIC ..)
target_link_libraries(derby_window PUBLIC derby screen sheaf::client PRIVATE sheaf_dep::fmt)
sheaf_set_build_options(derby_window)

sheaf_add_program(sheaf-derby SOURCES main.cpp LINK derby_window sheaf_program)
