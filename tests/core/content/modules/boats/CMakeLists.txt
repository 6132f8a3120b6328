sheaf_add_test_module(boats boats.cpp)
