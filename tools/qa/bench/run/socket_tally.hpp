#pragma once

#include "run/plan.hpp"

namespace sheaf::bench {

/// The traffic through this process's sockets. It is counted by interposing the C library's calls, so it includes every
/// header and keep-alive, and does not rely on what Sheaf or ENet report.
Traffic socket_traffic();

}  // namespace sheaf::bench
