sheaf_add_module(town town.cpp)
sheaf_set_build_options(town)
