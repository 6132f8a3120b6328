#pragma once

#include <sheaf/server/server.hpp>

#include <string_view>

namespace sheaf::detail {

/// Runs one console command. A blank line gets an empty answer.
CommandAnswer run_command(ServerHost& host, std::string_view line);

}  // namespace sheaf::detail
