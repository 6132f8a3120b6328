#pragma once

#include <sheaf/net/detail/transport.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Turns a transport's events into lines such as "1 message hello", which are easy to compare.
namespace transport_log {

using namespace sheaf::detail;
using Log = std::vector<std::string>;

inline std::vector<std::uint8_t> bytes(std::string_view text) {
    return {text.begin(), text.end()};
}

inline std::string describe(const TransportEvent& event) {
    const std::string peer = std::to_string(event.peer);
    const std::string content(event.bytes.begin(), event.bytes.end());
    if (event.kind == TransportEvent::Kind::connected) return peer + " connected";
    if (event.kind == TransportEvent::Kind::message) return peer + " message " + content;
    if (event.kind == TransportEvent::Kind::packet) return peer + " packet " + content;
    return peer + (event.timed_out ? " timed out: " : " closed: ") + event.reason;
}

inline Log drain(Transport& transport, NetTime now = {}) {
    Log log;
    while (const auto event = transport.poll(now)) log.push_back(describe(*event));
    return log;
}

}  // namespace transport_log
