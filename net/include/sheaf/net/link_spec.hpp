#pragma once

#include <sheaf/net/export.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace sheaf {

/// Network conditions to simulate in one direction. The default is a perfect network.
struct LinkSpec {
    double loss = 0;                         ///< The chance, 0 to 1, that a packet is dropped.
    double duplicate = 0;                    ///< The chance, 0 to 1, that a packet is sent twice.
    std::chrono::duration<double> delay{};   ///< Added to every packet; up to 10 s.
    std::chrono::duration<double> jitter{};  ///< Each packet waits up to this much more, which reorders; up to 10 s.
    /// The bytes a second that the link carries, for each client apart: at least 100, or 0 for no limit.
    double rate = 0;
    /// How long a packet may have to wait for `rate`. One that would wait longer is dropped; up to 10 s.
    std::chrono::duration<double> queue{0.2};

    friend bool operator==(const LinkSpec&, const LinkSpec&) = default;
};

/// Reads text such as `loss=10%,delay=50ms,jitter=20ms,dup=2%,rate=30kB/s,queue=200ms`. Each setting is optional. Times
/// are in `ms` or `s`. A rate is in bytes (`30000`, `30kB/s`, `1MB`) or bits (`256kbit/s`, `2Mbps`) a second.
/// On a mistake it gives nothing and sets `error` to one line that names it.
[[nodiscard]] SHEAF_NET_API std::optional<LinkSpec> parse_link_spec(std::string_view text, std::string& error);

}  // namespace sheaf
