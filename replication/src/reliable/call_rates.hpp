#pragma once

#include <sheaf/replication/detail/rate_limit.hpp>
#include <sheaf/replication/limits.hpp>

#include <cstddef>

// A client holds itself to rates that stay within the server's, whatever the network does to its packets.
namespace sheaf::detail {

/// The burst lets a client fill its whole queue at once.
inline RateLimit call_rate_of_sender(std::size_t calls_per_second) {
    const auto rate = static_cast<double>(calls_per_second);
    return {rate, rate + limits::queued_calls};
}

/// The rate is a quarter higher, for clocks that differ. The burst covers the sender's burst, its queue, and the calls
/// that a long delay can bunch together.
inline RateLimit call_rate_of_receiver(std::size_t calls_per_second) {
    const auto rate = static_cast<double>(calls_per_second);
    return {1.25 * rate, 12 * rate + 3 * limits::queued_calls};
}

/// Less than half of the limit, since a network may deliver each packet twice.
inline RateLimit packet_rate_of_sender() {
    const double rate = 0.4 * limits::packets_per_second;
    return {rate, rate};
}

}  // namespace sheaf::detail
