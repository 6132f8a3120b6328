#pragma once

#include "run/plan.hpp"

namespace sheaf::bench {

/// All that this process has passed through its sockets. It is counted at the C library's door, so it holds every
/// header and every keep-alive, and does not rest on what Sheaf or ENet report.
Traffic socket_traffic();

}  // namespace sheaf::bench
