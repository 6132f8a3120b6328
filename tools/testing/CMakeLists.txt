file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
if(NOT LINUX)
    list(FILTER sources EXCLUDE REGEX "/workers/forked\\.cpp$")
endif()
sheaf_add_library(testing SOURCES ${sources}
    PUBLIC sheaf::server sheaf::client
    PRIVATE sheaf::host sheaf::os sheaf::readers
    HEADERS sheaf_dep::fmt)
if(LINUX)
    target_compile_definitions(sheaf_testing PRIVATE SHEAF_HAS_FORKED_WORKERS)
endif()
