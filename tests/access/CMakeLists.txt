sheaf_add_tests(access SOURCES ../process/child.cpp LINK sheaf::server sheaf::client duel
    DEPENDS sheaf-server sheaf-client sheaf-token)
target_include_directories(sheaf_access_tests PRIVATE
    ../net ../process "${PROJECT_SOURCE_DIR}/net/src")
target_compile_definitions(sheaf_access_tests PRIVATE
    SERVER_PROGRAM="$<TARGET_FILE:sheaf-server>"
    CLIENT_PROGRAM="$<TARGET_FILE:sheaf-client>"
    TOKEN_PROGRAM="$<TARGET_FILE:sheaf-token>"
    DUEL_MODULE="$<TARGET_FILE:duel>")
