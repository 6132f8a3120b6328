cmake_minimum_required(VERSION 3.25)
project(starter LANGUAGES CXX)

set(SHEAF_GIT_URL "" CACHE STRING "Build Sheaf from this git repository instead of using an installed one")
set(SHEAF_GIT_TAG main CACHE STRING "The branch, tag or commit to take from SHEAF_GIT_URL")

if(SHEAF_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(sheaf GIT_REPOSITORY "${SHEAF_GIT_URL}" GIT_TAG "${SHEAF_GIT_TAG}")
    FetchContent_MakeAvailable(sheaf)
elseif(NOT TARGET sheaf::core)
    find_package(sheaf 0.1 REQUIRED)
endif()

sheaf_add_module(starter starter.cpp)
if(SHEAF_STATIC)
    sheaf_add_programs(starter)
endif()

enable_testing()
sheaf_add_test(starter starter_test.cpp)
