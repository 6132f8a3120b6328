add_subdirectory(mint)
sheaf_add_tests(store LINK sheaf::testing mint NEEDS sqlite:save_file_test linux:programs_test)
if(SHEAF_WITH_SQLITE)
    target_link_libraries(sheaf_store_tests PRIVATE sheaf_dep::sqlite3)
endif()
if(linux IN_LIST sheaf_tests_lack)
    return()
endif()

target_link_libraries(sheaf_store_tests PRIVATE test_child)
add_dependencies(sheaf_store_tests mint_edited sheaf-trace)
target_compile_definitions(sheaf_store_tests PRIVATE
    MINT_MODULE="$<TARGET_FILE:mint>"
    EDITED_MINT_MODULE="$<TARGET_FILE:mint_edited>"
    TRACE_PROGRAM="$<TARGET_FILE:sheaf-trace>")
