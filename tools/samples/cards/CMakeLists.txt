cmake_minimum_required(VERSION 3.25)
project(cards LANGUAGES CXX)

if(NOT TARGET sheaf::core)
    find_package(sheaf 0.1 REQUIRED)
endif()

sheaf_add_module(cards cards.cpp)
if(SHEAF_STATIC)
    sheaf_add_programs(cards)
endif()

enable_testing()
sheaf_add_test(cards cards_test.cpp)
