sheaf_add_tests(net LINK sheaf::net PkgConfig::enet)
