sheaf_add_tests(bad_input SOURCES bank.cpp LINK sheaf::testing sheaf::replication duel TIMEOUT 300)
# These tests write packets that no honest peer would.
target_include_directories(sheaf_bad_input_tests PRIVATE "${PROJECT_SOURCE_DIR}/replication/src")
