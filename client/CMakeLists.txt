sheaf_add_library(client PUBLIC sheaf::replication PRIVATE sheaf::host HEADERS sheaf_dep::fmt)

sheaf_add_main(client SOURCES app/main.cpp LINK sheaf::client)
