sheaf_add_module(boats boats.cpp)
sheaf_set_build_options(boats)
