# The benchmark's tally replaces operator new with one that counts.
sheaf_add_tests(net
    SOURCES socket_call_count.cpp "${PROJECT_SOURCE_DIR}/tools/qa/bench/run/allocation_tally.cpp"
    LINK sheaf::testing $<TARGET_NAME_IF_EXISTS:sheaf_dep::enet> ${CMAKE_DL_LIBS}
    NEEDS udp:udp_ threads:thread_pool "linux:socket_call|allocation_tally|udp_batching")
target_include_directories(sheaf_net_tests PRIVATE "${PROJECT_SOURCE_DIR}/tools/qa/bench")
