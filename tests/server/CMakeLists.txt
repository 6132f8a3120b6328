sheaf_add_tests(server LINK sheaf::testing duel NEEDS udp:admission_test)
