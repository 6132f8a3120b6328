sheaf_add_tests(sim_program LINK sheaf::testing arena rpg test_child DEPENDS sheaf-sim cards starter TIMEOUT 300)
target_compile_definitions(sheaf_sim_program_tests PRIVATE
    SIM_PROGRAM="$<TARGET_FILE:sheaf-sim>"
    ARENA_MODULE="$<TARGET_FILE:arena>"
    CARDS_MODULE="$<TARGET_FILE:cards>"
    RPG_MODULE="$<TARGET_FILE:rpg>"
    STARTER_MODULE="$<TARGET_FILE:starter>")
if(TARGET derby)
    add_dependencies(sheaf_sim_program_tests derby)
    target_compile_definitions(sheaf_sim_program_tests PRIVATE DERBY_MODULE="$<TARGET_FILE:derby>")
endif()
