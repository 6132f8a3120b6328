sheaf_add_tests(samples LINK arena_play sheaf::testing NEEDS "linux:^rpg/")
# SDL defines _REENTRANT, which makes the shared precompiled header invalid.
set_target_properties(sheaf_samples_tests PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

if(NOT linux IN_LIST sheaf_tests_lack)
    target_link_libraries(sheaf_samples_tests PRIVATE test_child)
    add_dependencies(sheaf_samples_tests rpg)
    target_compile_definitions(sheaf_samples_tests PRIVATE RPG_MODULE="$<TARGET_FILE:rpg>")
endif()

if(TARGET arena_window)
    target_sources(sheaf_samples_tests PRIVATE arena_window/window_cases.cpp)
    target_link_libraries(sheaf_samples_tests PRIVATE arena_window)
endif()
