#include <sheaf/host/traffic_meter.hpp>

namespace sheaf::detail {

std::optional<std::string> TrafficMeter::count(const TransportEvent& event, NetTime now) {
    const bool is_packet = event.kind == TransportEvent::Kind::packet;
    if (!is_packet && event.kind != TransportEvent::Kind::message) return std::nullopt;
    RateLimit& rate = is_packet ? packets_ : messages_;
    rate.refill(now);
    if (rate.take()) return std::nullopt;
    return is_packet ? "it sent more packets than limits::packets_per_second allows"
                     : "it sent more control messages than limits::messages_per_second allows";
}

}  // namespace sheaf::detail
