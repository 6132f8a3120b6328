#pragma once

#include <sheaf/server/server.hpp>

#include <string_view>

namespace sheaf::detail {

/// Runs one line of the console. A blank one has a blank answer.
CommandAnswer run_command(ServerHost& host, std::string_view line);

}  // namespace sheaf::detail
