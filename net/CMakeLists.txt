find_package(Threads REQUIRED)
sheaf_add_library(net PRIVATE PkgConfig::enet PkgConfig::sodium Threads::Threads)
