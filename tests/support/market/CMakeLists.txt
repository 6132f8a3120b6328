# A tiny game with tables, requests, commands and settings, for the tests of the hosts and their programs.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
sheaf_add_test_module(market market.cpp)
add_subdirectory(winter)
