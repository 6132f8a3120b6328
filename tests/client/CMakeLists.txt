sheaf_add_tests(client LINK sheaf::testing duel market)
