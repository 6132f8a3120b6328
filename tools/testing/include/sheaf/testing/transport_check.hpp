#pragma once

#include <sheaf/core/base/time.hpp>
#include <sheaf/net/transport.hpp>
#include <sheaf/testing/export.hpp>

#include <string>
#include <vector>

namespace sheaf::testing {

/// How to make both ends of a transport in one process.
struct TransportEnds {
    /// Starts a listener. The one before it has been destroyed by then.
    TransportFactory listen;
    /// Starts a connection to the newest listener. It is also called once after that has been destroyed.
    TransportFactory connect;
    /// How long, on the real clock, anything may take to arrive.
    Seconds patience{20};
};

/// The conformance suite for `Transport`. It connects, sends, floods and disconnects, and ends with an encrypted match.
/// Returns one line for each check that fails, with its name and what went wrong. Empty means that all pass.
SHEAF_TESTING_API std::vector<std::string> check_transport(const TransportEnds& ends);

}  // namespace sheaf::testing
