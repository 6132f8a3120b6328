sheaf_add_tests(smoothing LINK sheaf::testing)
