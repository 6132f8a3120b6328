# What the samples' windows share. A picture needs no display, so that a page or a test can have one too.
add_library(screen_picture INTERFACE)
target_include_directories(screen_picture INTERFACE ..)
target_link_libraries(screen_picture INTERFACE sheaf::core)

if(SHEAF_WITH_WINDOW)
    add_library(screen STATIC display.cpp painter.cpp)
    target_link_libraries(screen PUBLIC screen_picture sheaf_dep::sdl sheaf_dep::sdl_ttf PRIVATE sheaf::os sheaf_dep::font)
    sheaf_set_build_options(screen)
endif()
