# The oracle links nothing of Sheaf's, so it can share no mistake with what it judges.
file(GLOB oracle_sources CONFIGURE_DEPENDS oracle/*.cpp)
add_library(sim_oracle STATIC ${oracle_sources})
target_include_directories(sim_oracle PUBLIC .)
set_target_properties(sim_oracle PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
sheaf_set_build_options(sim_oracle)

# The game, and the matches that play it.
file(GLOB sources CONFIGURE_DEPENDS game/*.cpp run/*.cpp)
add_library(sim STATIC ${sources})
target_link_libraries(sim PUBLIC sim_oracle sheaf::testing)
sheaf_test_data(sim SHEAF_SIM_CONTENT "${CMAKE_CURRENT_SOURCE_DIR}/content")
set_source_files_properties(game/classes.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
sheaf_set_build_options(sim)

# It is what sheaf-sim plays when it is given no module.
target_sources(sheaf-sim PRIVATE own_game.cpp)
target_link_libraries(sheaf-sim PRIVATE sim)
if(SHEAF_INSTALL AND NOT SHEAF_STATIC AND NOT WIN32)
    include(GNUInstallDirs)
    install(DIRECTORY content/ DESTINATION "${CMAKE_INSTALL_LIBDIR}/sheaf/sim.content")
endif()
