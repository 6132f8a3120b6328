sheaf_add_library(net PRIVATE sheaf_dep::sodium Threads::Threads)

# A transport that is left out keeps its functions, which then say so.
file(GLOB udp_sources CONFIGURE_DEPENDS src/udp/*.cpp)
if(SHEAF_WITH_ENET)
    target_link_libraries(sheaf_net PRIVATE sheaf_dep::enet)
    target_compile_definitions(sheaf_net PRIVATE SHEAF_HAS_ENET)
else()
    set_source_files_properties(${udp_sources} PROPERTIES HEADER_FILE_ONLY ON)
endif()

file(GLOB beast_sources CONFIGURE_DEPENDS src/websocket/beast/*.cpp)
if(SHEAF_WITH_WEBSOCKET)
    sheaf_compile_with(sheaf_net sheaf_dep::beast)
    target_compile_definitions(sheaf_net PRIVATE SHEAF_HAS_WEBSOCKET)
    # Boost takes longer to compile than all the rest of this library.
    set_source_files_properties(${beast_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
    set_source_files_properties(${beast_sources} PROPERTIES HEADER_FILE_ONLY ON)
endif()
