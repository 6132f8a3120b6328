#include <sheaf/net/detail/impaired_transport.hpp>
#include <sheaf/net/detail/platform.hpp>
#include <sheaf/host/host_link.hpp>

#include <algorithm>
#include <random>
#include <thread>
#include <utility>

namespace sheaf::detail {
namespace {

constexpr NetTime goodbye_patience{2.0};
constexpr NetTime last_packets_patience{6.0};
constexpr NetTime longest_catch_up{0.25};
/// The transport resends lost messages only when it is polled.
constexpr NetTime longest_nap{0.02};
constexpr NetTime shortest_sleep{0.001};
constexpr NetTime longest_sleep{0.05};

}  // namespace

HostLink::HostLink(std::function<NetTime()> clock) : clock_(std::move(clock)) {}

void HostLink::open(std::unique_ptr<Transport> transport, const LinkSpec& impairment) {
    if (impairment != LinkSpec{}) transport = impair(std::move(transport), impairment, std::random_device()());
    transport_ = std::move(transport);
    longest_delay_ = impairment.delay + impairment.jitter + (impairment.rate > 0 ? impairment.queue : NetTime{});
}

NetTime HostLink::now() const {
    return clock_ ? clock_() : steady_now();
}

void HostLink::poll(FunctionRef<void(const TransportEvent&)> handle) {
    const NetTime time = now();
    last_poll_ = time;
    while (is_open()) {
        const std::optional<TransportEvent> event = transport_->poll(time);
        if (!event) break;
        handle(*event);
    }
}

void HostLink::send(PeerId peer, const ControlMessage& message) const {
    transport_->send_message(peer, encode_message(message));
}

void HostLink::send_last_packet(PeerId peer, std::span<const std::uint8_t> packet) {
    last_packets_deadline_ = now() + last_packets_patience;
    send(peer, LastPacket{{packet.begin(), packet.end()}});
}

void HostLink::say_goodbye(PeerId peer, const Goodbye& goodbye) const {
    send(peer, goodbye);
    transport_->disconnect(peer);
}

void HostLink::flush() const {
    if (is_open()) transport_->flush(now());
}

void HostLink::begin_closing() {
    closing_deadline_ = std::max(now() + goodbye_patience, last_packets_deadline_) + longest_delay_;
    flush();
}

void HostLink::begin_leaving(const Goodbye& goodbye) {
    send(server_peer, goodbye);
    awaits_disconnection_ = true;
    begin_closing();
}

bool HostLink::continue_closing() {
    poll([&](const TransportEvent& event) {
        if (event.kind == TransportEvent::Kind::disconnected) awaits_disconnection_ = false;
        if (event.kind == TransportEvent::Kind::connected) {
            say_goodbye(event.peer, {GoodbyeKind::refused, "the match is over"});
        }
    });
    flush();
    if (is_open() && ((transport_->idle() && !awaits_disconnection_) || now() >= closing_deadline_)) close();
    return !is_open();
}

void HostLink::finish_closing() {
    while (!continue_closing() && !clock_) transport_->wait(longest_nap);
    close();
}

void HostLink::schedule_next_tick(NetTime interval) {
    const NetTime time = now();
    // A caller with a faster loop of its own must not run up a debt of waiting.
    const bool is_first = next_tick_ == NetTime::min();
    next_tick_ = (is_first ? time : std::clamp(next_tick_, time - longest_catch_up, time)) + interval;
}

void HostLink::wait_for_tick(FunctionRef<void()> service) {
    while (!clock_ && !is_tick_due()) {
        const NetTime nap = std::clamp(next_tick_ - now(), NetTime(0), longest_nap);
        if (is_open()) {
            transport_->wait(nap);
        } else {
            std::this_thread::sleep_for(nap);
        }
        service();
    }
}

void HostLink::sleep_until_tick(NetTime nap, FunctionRef<void()> service) {
    // An impaired link knows when its delayed packets are due.
    if (longest_delay_ > NetTime(0)) return wait_for_tick(service);
    nap = std::clamp(nap, shortest_sleep, longest_sleep);
    while (!clock_ && !is_tick_due()) {
        const NetTime left = next_tick_ - now();
        std::this_thread::sleep_for(std::min(left, nap));
        if (left > nap) service();
    }
}

}  // namespace sheaf::detail
