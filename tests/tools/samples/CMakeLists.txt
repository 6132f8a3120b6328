sheaf_add_tests(samples LINK arena_play sheaf::testing)
# SDL defines _REENTRANT, which makes the shared precompiled header invalid.
set_target_properties(sheaf_samples_tests PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

if(TARGET arena_window)
    target_sources(sheaf_samples_tests PRIVATE arena_window/window_cases.cpp)
    target_link_libraries(sheaf_samples_tests PRIVATE arena_window)
endif()
