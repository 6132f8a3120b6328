#pragma once

#include <sheaf/client/client_options.hpp>
#include <sheaf/net/detail/transport.hpp>

#include <functional>
#include <memory>

namespace sheaf::detail {

/// Trims the join token and pins the server that it names, so that no other is ever given it. Throws
/// `std::invalid_argument`, quoting nothing of the token, if it is none or if another server is pinned.
void pin_server_of_token(ClientOptions& options);

/// Each call starts an encrypted connection to the same server. `log` must outlive them all.
std::function<std::unique_ptr<Transport>()> server_dialer(const ClientOptions& options, const Log& log);

}  // namespace sheaf::detail
