find_package(Catch2 QUIET)
find_package(rapidcheck QUIET)
if(NOT Catch2_FOUND OR NOT rapidcheck_FOUND)
    message(STATUS "The tests will not be built, since they need Catch2 and RapidCheck "
        "(on Debian: catch2 librapidcheck-dev)")
    return()
endif()

include("${PROJECT_SOURCE_DIR}/tools/cmake/tests.cmake")
add_subdirectory(support)

set(SHEAF_TEST_FOLDERS "" CACHE STRING "Build only the tests in these folders of tests/, such as replication/codecs")
if(SHEAF_TEST_FOLDERS)
    foreach(folder IN LISTS SHEAF_TEST_FOLDERS)
        add_subdirectory(${folder})
    endforeach()
    return()
endif()

if(NOT (SHEAF_WITH_METRICS AND SHEAF_WITH_ENET AND SHEAF_WITH_WEBSOCKET AND SHEAF_WITH_ZSTD))
    message(FATAL_ERROR "Sheaf's tests need the metrics, ENet, WebSocket and zstd. "
        "Turn them on, or set SHEAF_BUILD_TESTS=OFF")
endif()

# Each of these mirrors the source folder of the same name.
foreach(folder IN ITEMS core core/content net replication replication/codecs server client tools/testing tools/samples)
    add_subdirectory(${folder})
endforeach()
sheaf_add_subdirectories(tools/cli)
sheaf_add_subdirectories(tools/qa)

add_subdirectory(match)
add_subdirectory(compatibility/formats)
add_subdirectory(docs)

# These are projects of their own. Building them here too puts them under Sheaf's warnings, sanitizers and linters.
foreach(sample IN ITEMS starter cards)
    add_subdirectory("${PROJECT_SOURCE_DIR}/tools/samples/${sample}" "${PROJECT_BINARY_DIR}/tools/samples/${sample}")
    sheaf_set_test_options(${sample})
    sheaf_set_test_options(${sample}_test)
endforeach()
