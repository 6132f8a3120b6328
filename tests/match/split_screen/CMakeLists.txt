# Clients and hosts with several players, and players with several view targets.
sheaf_add_tests(split_screen LINK sheaf::testing)
