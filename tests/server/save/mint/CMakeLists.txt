# A bank whose money never changes in sum, in two editions that stand for a module before and after an edit.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
sheaf_add_test_module(mint mint.cpp)
target_compile_definitions(mint PRIVATE MINT_EDITION=1)
if(NOT modules IN_LIST sheaf_tests_lack)
    sheaf_add_test_module(mint_edited mint.cpp)
    target_compile_definitions(mint_edited PRIVATE MINT_EDITION=2)
endif()
