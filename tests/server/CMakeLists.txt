sheaf_add_tests(server LINK sheaf::testing duel market NEEDS udp:admission_test)
add_subdirectory(save)
