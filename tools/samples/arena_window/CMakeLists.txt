# All that the arena's window shows and does, with no display.
file(GLOB game_sources CONFIGURE_DEPENDS game/*.cpp)
add_library(arena_play STATIC ${game_sources})
target_include_directories(arena_play PUBLIC .)
target_link_libraries(arena_play PUBLIC arena screen_picture sheaf::client PRIVATE sheaf_dep::fmt)
sheaf_set_build_options(arena_play)

if(EMSCRIPTEN)
    # The folder web/ of the build tree is then all that a web server needs.
    sheaf_add_program(arena-web SOURCES web/canvas.cpp web/main.cpp web/page_input.cpp LINK arena_play sheaf_dep::fmt embind)
    set_target_properties(arena-web PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/web")
    target_link_options(arena-web PRIVATE -sENVIRONMENT=web)
    configure_file(web/index.html "${PROJECT_BINARY_DIR}/web/index.html" COPYONLY)
endif()

if(NOT SHEAF_WITH_WINDOW)
    return()
endif()

add_library(arena_window STATIC window/window.cpp)
target_link_libraries(arena_window PUBLIC arena_play screen)
sheaf_set_build_options(arena_window)

sheaf_add_program(sheaf-arena SOURCES main.cpp LINK arena_window sheaf_program)
