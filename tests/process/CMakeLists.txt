sheaf_add_tests(process SOURCES child.cpp LINK sheaf::replication DEPENDS sheaf-server sheaf-client sheaf-soak duel arena)
target_include_directories(sheaf_process_tests PRIVATE "${PROJECT_SOURCE_DIR}/tools/soak")
target_compile_definitions(sheaf_process_tests PRIVATE
    SERVER_PROGRAM="$<TARGET_FILE:sheaf-server>"
    CLIENT_PROGRAM="$<TARGET_FILE:sheaf-client>"
    SOAK_PROGRAM="$<TARGET_FILE:sheaf-soak>"
    DUEL_MODULE="$<TARGET_FILE:duel>")
