cmake_minimum_required(VERSION 3.25)
project(rpg LANGUAGES CXX)

if(NOT TARGET sheaf::core)
    find_package(sheaf 0.1 REQUIRED)
endif()

sheaf_add_module(rpg dungeon.cpp hero.cpp rpg.cpp)
if(SHEAF_STATIC)
    sheaf_add_programs(rpg)
endif()

enable_testing()
sheaf_add_test(rpg rpg_test.cpp)
