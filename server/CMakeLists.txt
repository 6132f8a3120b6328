file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" src/*.cpp)
if(SHEAF_WITH_SQLITE)
    list(REMOVE_ITEM sources src/save/no_save_file.cpp)
    set(sqlite sheaf_dep::sqlite3)
else()
    list(FILTER sources EXCLUDE REGEX "^src/save/sqlite/")
    set(sqlite "")
endif()
sheaf_add_library(server SOURCES ${sources} PUBLIC sheaf::replication PRIVATE sheaf::host ${sqlite} HEADERS sheaf_dep::fmt)

# Only the program uses prometheus-cpp, so a game that links the libraries builds without it.
if(SHEAF_WITH_METRICS)
    file(GLOB monitor_sources CONFIGURE_DEPENDS app/monitor/*.cpp)
    sheaf_add_main(server SOURCES app/main.cpp ${monitor_sources}
        LINK sheaf::server prometheus-cpp::core Threads::Threads HEADERS sheaf_dep::beast)
else()
    sheaf_add_main(server SOURCES app/main.cpp app/no_monitor.cpp LINK sheaf::server)
endif()
