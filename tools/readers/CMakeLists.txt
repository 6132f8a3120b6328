# Reads traces and dumps back. A server or a client only writes them, so neither links this.
sheaf_add_library(readers PUBLIC sheaf::observers HEADERS nlohmann_json::nlohmann_json sheaf_dep::fmt)
