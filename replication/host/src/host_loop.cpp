#include <sheaf/host/host_loop.hpp>
#include <sheaf/net/detail/impaired_transport.hpp>
#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/os/os.hpp>

#include <algorithm>
#include <cassert>
#include <random>
#include <thread>
#include <utility>

namespace sheaf::detail {
namespace {

constexpr NetTime goodbye_linger{2.0};
constexpr NetTime last_packets_linger{6.0};
constexpr NetTime max_catch_up{0.25};
/// The transport resends lost messages only when it is polled.
constexpr NetTime max_wait{0.02};
constexpr NetTime min_sleep{0.001};
constexpr NetTime max_sleep{0.05};

}  // namespace

void HostLoop::open(std::unique_ptr<Transport> transport, const LinkSpec& conditions) {
    if (conditions != LinkSpec{}) transport = impair(std::move(transport), conditions, std::random_device()());
    transport_ = std::move(transport);
    max_simulated_delay_ = conditions.delay + conditions.jitter + (conditions.rate > 0 ? conditions.queue : NetTime{});
}

NetTime HostLoop::now() const {
    return clock_ ? clock_() : steady_now();
}

bool HostLoop::can_wait() const {
    return !clock_ && os::can_block();
}

void HostLoop::run_step(FunctionRef<void()> step, FunctionRef<void(const std::string&)> on_exception) {
    assert(!is_running_step_);
    is_running_step_ = true;
    try {
        step();
    } catch (const std::exception& error) {
        is_running_step_ = false;
        on_exception(error.what());
        throw;
    } catch (...) {
        is_running_step_ = false;
        on_exception("the game threw something that is no std::exception");
        throw;
    }
    is_running_step_ = false;
}

void HostLoop::poll(FunctionRef<void(const TransportEvent&)> handle) {
    const NetTime time = now();
    last_poll_ = time;
    while (transport_) {
        const std::optional<TransportEvent> event = transport_->poll(time);
        if (!event) break;
        handle(*event);
    }
}

void HostLoop::send(PeerId peer, const ControlMessage& message) const {
    transport_->send_message(peer, encode_message(message));
}

void HostLoop::send_last_packet(PeerId peer, std::span<const std::uint8_t> packet) {
    last_packets_deadline_ = now() + last_packets_linger;
    send(peer, LastPacket{{packet.begin(), packet.end()}});
}

void HostLoop::say_goodbye(PeerId peer, const Goodbye& goodbye) const {
    send(peer, goodbye);
    transport_->disconnect(peer);
}

void HostLoop::flush() const {
    if (transport_) transport_->flush(now());
}

void HostLoop::begin_closing() {
    linger_deadline_ = std::max(now() + goodbye_linger, last_packets_deadline_) + max_simulated_delay_;
    flush();
}

void HostLoop::begin_leaving(const Goodbye& goodbye) {
    send(server_peer, goodbye);
    awaits_disconnection_ = true;
    begin_closing();
}

bool HostLoop::continue_closing() {
    poll([&](const TransportEvent& event) {
        if (event.kind == TransportEvent::Kind::disconnected) awaits_disconnection_ = false;
        if (event.kind == TransportEvent::Kind::connected) {
            say_goodbye(event.peer, {GoodbyeKind::refused, "the match is over"});
        }
    });
    flush();
    if (transport_ && ((transport_->idle() && !awaits_disconnection_) || now() >= linger_deadline_)) close();
    return !transport_;
}

void HostLoop::finish_closing() {
    while (!continue_closing() && can_wait()) transport_->wait(max_wait);
    close();
}

void HostLoop::schedule_next_tick(NetTime interval) {
    const NetTime time = now();
    // The upper bound is for a caller that ticks early: without it the schedule would run ever further ahead.
    const bool is_first = next_tick_ == NetTime::min();
    next_tick_ = (is_first ? time : std::clamp(next_tick_, time - max_catch_up, time)) + interval;
}

void HostLoop::wait_for_tick(FunctionRef<void()> receive) {
    while (can_wait() && !is_tick_due()) {
        const NetTime time = std::clamp(next_tick_ - now(), NetTime(0), max_wait);
        if (transport_) {
            transport_->wait(time);
        } else {
            std::this_thread::sleep_for(time);
        }
        receive();
    }
}

void HostLoop::sleep_until_tick(NetTime interval, FunctionRef<void()> receive) {
    // Simulated delays need punctual polls, and only `Transport::wait` knows when they are due.
    if (max_simulated_delay_ > NetTime(0)) return wait_for_tick(receive);
    interval = std::clamp(interval, min_sleep, max_sleep);
    while (can_wait() && !is_tick_due()) {
        const NetTime left = next_tick_ - now();
        std::this_thread::sleep_for(std::min(left, interval));
        if (left > interval) receive();
    }
}

}  // namespace sheaf::detail
