#pragma once

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/net/detail/transport.hpp>
#include <sheaf/net/link_spec.hpp>
#include <sheaf/host/control_message.hpp>
#include <sheaf/replication/detail/tick_rate.hpp>

#include <cstdint>
#include <functional>
#include <memory>

namespace sheaf::detail {

class TraceWriter;

/// What a test gives a `Server` or a `Client` in place of the outside world.
struct HostWiring {
    std::unique_ptr<Transport> transport{};  ///< Null means UDP.
    std::function<NetTime()> clock{};        ///< Empty means real time.
    TraceWriter* trace = nullptr;            ///< In place of a trace file.
    std::uint64_t first_packet = 1;
    /// A client's way to a new `transport` after a lost link. Empty means that there is none.
    std::function<std::unique_ptr<Transport>()> redial{};
};

/// A host's transport and clock, and when its next tick is due. Without a transport it only keeps time.
class HostLink {
public:
    explicit HostLink(std::function<NetTime()> clock);

    void open(std::unique_ptr<Transport> transport, const LinkSpec& impairment);
    /// Tells the remaining peers without waiting for them, and frees the port.
    void close() { transport_.reset(); }
    bool is_open() const { return transport_ != nullptr; }
    Transport& transport() const { return *transport_; }

    NetTime now() const;
    /// Whether `deadline` had passed when the last `poll` began. An answer that has waited to be read through a stall
    /// of this side's, such as a long level build, is not late.
    bool is_overdue(NetTime deadline) const { return last_poll_ >= deadline; }

    /// Hands over what has arrived. `handle` may close the link.
    void poll(FunctionRef<void(const TransportEvent&)> handle);
    void send(PeerId peer, const ControlMessage& message) const;
    /// Sends a game packet as a reliable message, ahead of a goodbye. The wait for goodbyes is then longer.
    void send_last_packet(PeerId peer, std::span<const std::uint8_t> packet);
    /// Sends it and disconnects.
    void say_goodbye(PeerId peer, const Goodbye& goodbye) const;
    void flush() const;

    /// Starts the wait for the goodbyes to arrive. It is bounded, since their peers may be gone.
    void begin_closing();
    /// The same for a client, after sending `goodbye`. The server then disconnects: if both sides did so at once, one
    /// could wait in vain for the other's answer.
    void begin_leaving(const Goodbye& goodbye);
    /// Closes the link once that wait is over, and tells whether it is closed.
    bool continue_closing();
    /// Blocks for the rest of that wait, unless time is virtual.
    void finish_closing();

    /// Ticks keep to a fixed grid. After a stall they catch up on a bounded stretch only.
    void schedule_next_tick(NetTime interval);
    bool is_tick_due() const { return now() >= next_tick_; }
    /// Runs `service` whenever something may have arrived. On virtual time it returns at once.
    void wait_for_tick(FunctionRef<void()> service);
    /// The same, but what arrives may wait for `nap`, or for the tick. Waking for each packet costs more than its work.
    void sleep_until_tick(NetTime nap, FunctionRef<void()> service);

private:
    std::function<NetTime()> clock_;
    std::unique_ptr<Transport> transport_;
    NetTime last_poll_ = NetTime::min();
    NetTime longest_delay_{0};
    NetTime closing_deadline_{0};
    bool awaits_disconnection_ = false;
    NetTime last_packets_deadline_ = NetTime::min();
    NetTime next_tick_ = NetTime::min();
};

}  // namespace sheaf::detail
