sheaf_add_tests(process SOURCES child.cpp LINK sheaf::replication DEPENDS sheaf-server sheaf-client duel arena)
target_compile_definitions(sheaf_process_tests PRIVATE
    SERVER_PROGRAM="$<TARGET_FILE:sheaf-server>"
    CLIENT_PROGRAM="$<TARGET_FILE:sheaf-client>"
    DUEL_MODULE="$<TARGET_FILE:duel>")
