sheaf_add_tests(samples LINK arena_play sheaf::testing NEEDS "linux:^rpg/" "box2d:^derby/")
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

if(TARGET derby)
    target_link_libraries(sheaf_samples_tests PRIVATE derby)
    # Its matches draw frames as those of tests/match/smoothing do.
    target_include_directories(sheaf_samples_tests PRIVATE "${PROJECT_SOURCE_DIR}/tests/match")
endif()
if(TARGET derby_window)
    target_sources(sheaf_samples_tests PRIVATE derby/window_cases.cpp)
    target_link_libraries(sheaf_samples_tests PRIVATE derby_window)
endif()
