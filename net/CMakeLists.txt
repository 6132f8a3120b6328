sheaf_add_library(net PRIVATE PkgConfig::enet PkgConfig::sodium)
