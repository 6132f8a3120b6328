sheaf_add_tests(arena LINK arena sheaf::testing)
