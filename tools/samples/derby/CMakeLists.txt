cmake_minimum_required(VERSION 3.25)
project(derby LANGUAGES CXX)

if(NOT TARGET sheaf::core)
    find_package(sheaf 0.1 REQUIRED)
    find_package(box2d 2.4 CONFIG REQUIRED)
endif()

sheaf_add_module(derby derby.cpp physics.cpp)
target_link_libraries(derby PRIVATE box2d::box2d)
if(SHEAF_STATIC)
    sheaf_add_programs(derby)
endif()
