sheaf_add_library(replication PUBLIC sheaf::core sheaf::net PRIVATE sheaf::os HEADERS sheaf_dep::fmt)

# The protocol's own records and codecs, for the observers that describe them and for tests.
add_library(sheaf_replication_internals INTERFACE)
target_link_libraries(sheaf_replication_internals INTERFACE sheaf::replication)
target_include_directories(sheaf_replication_internals INTERFACE src)

add_subdirectory(observers)
add_subdirectory(host)
