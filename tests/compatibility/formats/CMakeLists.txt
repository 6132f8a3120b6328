sheaf_add_tests(formats LINK sheaf::testing)
target_compile_definitions(sheaf_formats_tests PRIVATE SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
