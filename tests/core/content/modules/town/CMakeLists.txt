sheaf_add_test_module(town town.cpp)
