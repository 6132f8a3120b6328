add_subdirectory(modules/town)
add_subdirectory(modules/boats)

sheaf_add_tests(content LINK town sheaf::testing SOURCES content_rig.cpp DEPENDS boats
    NEEDS linux:sheaf_check_test "modules:module_(files|search)_test")
target_compile_definitions(sheaf_content_tests PRIVATE
    SHEAF_TOWN_FILE="$<TARGET_FILE:town>"
    SHEAF_BOATS_FILE="$<TARGET_FILE:boats>"
    SHEAF_CORE_FILE="$<TARGET_FILE:sheaf_core>"
    SHEAF_CHECK_FILE="$<TARGET_FILE:sheaf-check>")

if(NOT modules IN_LIST sheaf_tests_lack)
    add_library(foreign_sdk MODULE modules/foreign_sdk.cpp)
    add_dependencies(sheaf_content_tests foreign_sdk sheaf-check)
    target_compile_definitions(sheaf_content_tests PRIVATE SHEAF_FOREIGN_SDK_FILE="$<TARGET_FILE:foreign_sdk>")
endif()
