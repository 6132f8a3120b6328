sheaf_add_tests(net LINK sheaf::testing PkgConfig::enet)
