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
add_executable(starter_test starter_test.cpp)
target_link_libraries(starter_test PRIVATE starter sheaf::testing)
add_test(NAME starter COMMAND starter_test)
sheaf_use_utf8(starter_test)
if(WIN32)
    # Windows looks for Sheaf's DLLs on the PATH.
    set_tests_properties(starter PROPERTIES ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:$<TARGET_FILE_DIR:sheaf::core>")
endif()
