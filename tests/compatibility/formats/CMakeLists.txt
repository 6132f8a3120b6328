sheaf_add_tests(formats LINK sheaf::testing)
sheaf_test_data(sheaf_formats_tests SAMPLES "${CMAKE_CURRENT_SOURCE_DIR}/samples")
