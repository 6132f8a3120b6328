sheaf_add_tests(samples LINK arena_play sheaf::testing)

if(TARGET arena_window)
    target_sources(sheaf_samples_tests PRIVATE arena_window/window_cases.cpp)
    target_link_libraries(sheaf_samples_tests PRIVATE arena_window)
endif()
