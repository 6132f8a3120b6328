#pragma once

#include "http.hpp"
#include "monitor.hpp"

#include <sheaf/net/detail/descriptor.hpp>
#include <sheaf/net/detail/net_time.hpp>

#include <cstdint>
#include <list>
#include <string>
#include <thread>

namespace sheaf::program {

/// Serves a site from one thread, one request a connection, in bounded memory. No caller can make it wait.
class HttpPort {
public:
    /// Throws `std::runtime_error` if it cannot listen.
    HttpPort(const MetricsAddress& address, HttpSite site);
    ~HttpPort();

    std::uint16_t port() const { return port_; }

private:
    struct Caller {
        Caller(int descriptor, detail::NetTime until) : socket(descriptor), deadline(until) {}

        detail::Descriptor socket;
        detail::NetTime deadline;
        std::string head;
    };

    void serve(const std::stop_token& stop);
    void wait_for_input() const;
    void admit();
    /// Gives whether it is done with.
    bool attend(Caller& caller) const;

    HttpSite site_;
    detail::Descriptor listener_;
    std::uint16_t port_ = 0;
    std::list<Caller> callers_;  ///< Oldest first.
    std::jthread thread_;
};

}  // namespace sheaf::program
