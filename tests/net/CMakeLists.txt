# The benchmark's tally replaces operator new with one that counts.
sheaf_add_tests(net
    SOURCES socket_call_count.cpp "${PROJECT_SOURCE_DIR}/tools/qa/bench/run/allocation_tally.cpp"
    LINK sheaf::testing sheaf_dep::enet ${CMAKE_DL_LIBS})
target_include_directories(sheaf_net_tests PRIVATE "${PROJECT_SOURCE_DIR}/tools/qa/bench")
