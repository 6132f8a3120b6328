# All that the arena's window shows and does, with no display.
file(GLOB game_sources CONFIGURE_DEPENDS game/*.cpp)
add_library(arena_play STATIC ${game_sources})
target_include_directories(arena_play PUBLIC .)
target_link_libraries(arena_play PUBLIC arena sheaf::client PRIVATE fmt::fmt)
sheaf_set_build_options(arena_play)

# Nothing else needs these, so the project builds without them.
pkg_check_modules(sdl QUIET IMPORTED_TARGET GLOBAL sdl2>=2.0.18 SDL2_ttf)
find_file(SHEAF_ARENA_FONT DejaVuSansMono.ttf
    PATHS /usr/share/fonts /usr/local/share/fonts PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-mono-fonts TTF
    DOC "The monospaced font of the arena's window")
if(NOT sdl_FOUND OR NOT SHEAF_ARENA_FONT)
    message(STATUS "sheaf-arena will not be built, since it needs SDL2, SDL2_ttf and a font "
        "(on Debian: libsdl2-dev libsdl2-ttf-dev fonts-dejavu-core)")
    return()
endif()

add_library(arena_window STATIC window/painter.cpp window/window.cpp)
target_link_libraries(arena_window PUBLIC arena_play PkgConfig::sdl)
target_compile_definitions(arena_window PRIVATE SHEAF_ARENA_FONT="${SHEAF_ARENA_FONT}")
sheaf_set_build_options(arena_window)

sheaf_add_program(sheaf-arena SOURCES main.cpp LINK arena_window sheaf_program)
