sheaf_add_library(host PUBLIC sheaf::observers PRIVATE fmt::fmt)
