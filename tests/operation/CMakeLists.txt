# The server as it is built where prometheus-cpp and cpp-httplib are missing.
sheaf_add_program(sheaf_bare_server SOURCES "${PROJECT_SOURCE_DIR}/server/app/no_monitor.cpp" LINK sheaf_server_program)
set_target_properties(sheaf_bare_server PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

if(NOT sheaf_monitor_FOUND)
    message(FATAL_ERROR "Sheaf's tests need prometheus-cpp and cpp-httplib. Install them, or set SHEAF_BUILD_TESTS=OFF")
endif()

sheaf_add_tests(operation SOURCES ../process/child.cpp sidecar.cpp tcp.cpp
    LINK sheaf::testing duel PkgConfig::zstd DEPENDS sheaf-server sheaf-client sheaf_bare_server)
target_include_directories(sheaf_operation_tests PRIVATE ../process)
target_compile_definitions(sheaf_operation_tests PRIVATE
    SERVER_PROGRAM="$<TARGET_FILE:sheaf-server>"
    BARE_SERVER_PROGRAM="$<TARGET_FILE:sheaf_bare_server>"
    CLIENT_PROGRAM="$<TARGET_FILE:sheaf-client>"
    DUEL_MODULE="$<TARGET_FILE:duel>"
    FLEET_FILE="${PROJECT_SOURCE_DIR}/tools/agones/fleet.yaml"
    ISSUER_FILE="${PROJECT_SOURCE_DIR}/tools/agones/issuer.yaml"
    MANUAL_FILE="${PROJECT_SOURCE_DIR}/docs/operating.md")
