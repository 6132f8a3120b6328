sheaf_add_program(sheaf-sim SOURCES main.cpp LINK sheaf::testing sheaf_program)
target_include_directories(sheaf-sim PRIVATE .)
# Otherwise tools/qa/sim adds Sheaf's own test game.
if(NOT PROJECT_IS_TOP_LEVEL)
    target_sources(sheaf-sim PRIVATE no_own_game.cpp)
endif()
