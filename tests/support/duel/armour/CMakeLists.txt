sheaf_add_module(duel_armour armour.cpp)
sheaf_set_build_options(duel_armour)
add_dependencies(duel duel_armour)
