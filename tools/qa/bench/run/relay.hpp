#pragma once

#include "run/child.hpp"

#include <sheaf/net/link_spec.hpp>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

namespace sheaf::bench {

/// A bad network: a process that passes datagrams between clients and a server on the loopback address, and impairs
/// both directions. So the server pays for the datagrams that are lost, and neither side for the impairing.
class Relay {
public:
    /// Gives a client's link. Clients are numbered from 0 in the order of their first datagrams.
    using LinkOf = std::function<LinkSpec(std::uint32_t client)>;

    Relay(std::uint16_t server_port, const LinkOf& link_of);

    /// Where clients connect.
    std::uint16_t port() const { return *port_; }
    /// Throws `std::runtime_error` if it has failed.
    void check() { process_.has_ended(); }

private:
    std::shared_ptr<std::atomic<std::uint16_t>> port_ = make_process_shared<std::atomic<std::uint16_t>>();
    Child process_;
};

}  // namespace sheaf::bench
