add_subdirectory(modules/town)
add_subdirectory(modules/boats)

add_library(foreign_sdk MODULE modules/foreign_sdk.cpp)

sheaf_add_tests(content LINK town sheaf::testing SOURCES content_rig.cpp DEPENDS boats foreign_sdk sheaf-check)
target_compile_definitions(sheaf_content_tests PRIVATE
    SHEAF_TOWN_FILE="$<TARGET_FILE:town>"
    SHEAF_BOATS_FILE="$<TARGET_FILE:boats>"
    SHEAF_FOREIGN_SDK_FILE="$<TARGET_FILE:foreign_sdk>"
    SHEAF_CORE_FILE="$<TARGET_FILE:sheaf_core>"
    SHEAF_CHECK_FILE="$<TARGET_FILE:sheaf-check>")
