sheaf_add_tests(testing LINK sheaf::testing duel)
