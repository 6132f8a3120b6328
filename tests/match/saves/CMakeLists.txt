# Matches that are saved, stopped and started again.
sheaf_add_tests(saves LINK sheaf::testing)
