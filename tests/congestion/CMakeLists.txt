sheaf_add_tests(congestion LINK sheaf::testing)
