sheaf_add_tests(play LINK arena_play sheaf::testing)

if(TARGET arena_window)
    target_sources(sheaf_play_tests PRIVATE window_cases.cpp)
    target_link_libraries(sheaf_play_tests PRIVATE arena_window)
endif()
