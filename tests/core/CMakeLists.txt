sheaf_add_tests(core LINK sheaf::core)
