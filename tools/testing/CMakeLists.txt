sheaf_add_library(testing PUBLIC sheaf::server sheaf::client PRIVATE sheaf::host sheaf::readers)
