# A tiny game for the tests of the server, the client, their programs and sheaf::testing.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
sheaf_add_test_module(duel duel.cpp)
add_subdirectory(armour)
