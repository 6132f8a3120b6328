sheaf_add_tests(replication
    SOURCES inventory_game.cpp "${PROJECT_SOURCE_DIR}/tools/qa/soak/lossy_wire.cpp"
    LINK sheaf::testing test_games $<TARGET_NAME_IF_EXISTS:sheaf_qa_system> nlohmann_json::nlohmann_json
    NEEDS "linux:lossy_wire|over_udp"
    TIMEOUT 300)
target_include_directories(sheaf_replication_tests PRIVATE "${PROJECT_SOURCE_DIR}/tools/qa/soak")

if(linux IN_LIST sheaf_tests_lack)
    return()
endif()

set(name "replication:Each stage includes only what the architecture allows")
add_test(NAME "${name}" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_layers.sh" "${PROJECT_SOURCE_DIR}/replication")
set_tests_properties("${name}" PROPERTIES LABELS replication)
