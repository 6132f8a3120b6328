# A tiny game for the tests of the server, the client, their programs and sheaf::testing.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
sheaf_add_module(duel duel.cpp)
sheaf_set_build_options(duel)
add_subdirectory(armour)
