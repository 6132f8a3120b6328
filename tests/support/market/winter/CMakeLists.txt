sheaf_add_test_module(market_winter winter.cpp)
target_include_directories(market_winter PRIVATE ..)
add_dependencies(market market_winter)
