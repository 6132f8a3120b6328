# Reads traces and dumps back. The libraries of a server and a client only write them, so neither links this.
sheaf_add_library(readers PUBLIC sheaf::observers HEADERS nlohmann_json::nlohmann_json sheaf_dep::fmt)
