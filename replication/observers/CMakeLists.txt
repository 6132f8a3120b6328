sheaf_add_library(observers
    PUBLIC sheaf::replication
    PRIVATE sheaf::os Threads::Threads
    HEADERS sheaf_replication_internals nlohmann_json::nlohmann_json sheaf_dep::spdlog sheaf_dep::fmt)

if(SHEAF_WITH_ZSTD)
    target_link_libraries(sheaf_observers PRIVATE sheaf_dep::zstd)
    target_compile_definitions(sheaf_observers PRIVATE SHEAF_HAS_ZSTD)
else()
    set_source_files_properties(src/trace/zstd_file_sink.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
