sheaf_add_program(sheaf_inspector_match SOURCES write_match.cpp LINK arena sheaf::testing)
set_target_properties(sheaf_inspector_match PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
