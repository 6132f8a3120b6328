sheaf_add_tests(codecs SOURCES draw.cpp LINK sheaf::testing rapidcheck)
target_include_directories(sheaf_codecs_tests PRIVATE
    "${PROJECT_SOURCE_DIR}/net/src" "${PROJECT_SOURCE_DIR}/replication/src" "${PROJECT_SOURCE_DIR}/replication/observers/src")
# RapidCheck is slow to compile, so changes to the tests should not compile it again.
set_source_files_properties(draw.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
