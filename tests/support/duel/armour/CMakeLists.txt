sheaf_add_test_module(duel_armour armour.cpp)
add_dependencies(duel duel_armour)
