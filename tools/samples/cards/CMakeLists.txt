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
add_executable(cards_test cards_test.cpp)
target_link_libraries(cards_test PRIVATE cards sheaf::testing)
add_test(NAME cards COMMAND cards_test)
sheaf_use_utf8(cards_test)
if(WIN32)
    # Windows looks for Sheaf's DLLs on the PATH.
    set_tests_properties(cards PROPERTIES ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:$<TARGET_FILE_DIR:sheaf::core>")
endif()
