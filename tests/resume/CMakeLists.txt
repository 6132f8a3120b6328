sheaf_add_tests(resume LINK sheaf::testing duel)
