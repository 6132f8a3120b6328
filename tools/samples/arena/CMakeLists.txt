sheaf_add_module(arena
    module.cpp
    match/arena_mode.cpp
    player/arena_controller.cpp
    player/arena_pawn.cpp
    player/bot.cpp
    props/projectile.cpp)
sheaf_set_build_options(arena)

if(SHEAF_STATIC)
    sheaf_add_programs(arena)
endif()
