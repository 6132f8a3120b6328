#pragma once

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/host/control_message.hpp>
#include <sheaf/host/export.hpp>
#include <sheaf/net/detail/transport.hpp>
#include <sheaf/net/link_spec.hpp>

namespace sheaf::detail {

class TraceWriter;

/// What a test injects into a `Server` or a `Client` in place of the outside world.
struct HostWiring {
    std::unique_ptr<Transport> transport{};  ///< Null means UDP.
    std::function<NetTime()> clock{};        ///< Empty means real time.
    TraceWriter* trace = nullptr;            ///< In place of a trace file.
    std::uint64_t first_packet = 1;
    TransportFactory reconnect{};  ///< Replaces a client's `transport` when it is lost. Empty means no reconnection.
};

/// A host's event loop: it owns the transport and the clock, paces the ticks, and lingers at the end until the
/// goodbyes are delivered. Without a transport it only paces.
class SHEAF_HOST_API HostLoop {
public:
    explicit HostLoop(std::function<NetTime()> clock) : clock_(std::move(clock)) {}

    /// Simulates `conditions` on all that is sent.
    void open(std::unique_ptr<Transport> transport, const LinkSpec& conditions);
    /// Notifies the remaining peers without waiting for them, and frees the port.
    void close() { transport_.reset(); }
    Transport& transport() const { return *transport_; }

    NetTime now() const;
    /// Whether `deadline` had passed when the last `poll` began. A reply that sat unread during a stall on this side,
    /// such as a long level build, is therefore not late.
    bool is_overdue(NetTime deadline) const { return last_poll_ >= deadline; }

    /// Runs a tick, a wait or a command. An exception is described to `on_exception` and then rethrown.
    void run_step(FunctionRef<void()> step, FunctionRef<void(const std::string&)> on_exception);
    bool is_running_step() const { return is_running_step_; }

    /// Passes each event that has arrived to `handle`, which may call `close`.
    void poll(FunctionRef<void(const TransportEvent&)> handle);
    void send(PeerId peer, const ControlMessage& message) const;
    /// Sends a game packet as a reliable message, ahead of a goodbye. This extends the linger time.
    void send_last_packet(PeerId peer, std::span<const std::uint8_t> packet);
    /// Sends the goodbye and disconnects.
    void say_goodbye(PeerId peer, const Goodbye& goodbye) const;
    void flush() const;

    /// Starts to linger until the goodbyes are delivered. The time is bounded, since their peers may be gone.
    void begin_closing();
    /// For a client: sends `goodbye` and lingers until the server disconnects. If both sides disconnected at once,
    /// each could wait in vain for the other's ack.
    void begin_leaving(const Goodbye& goodbye);
    /// Polls once while lingering. Returns whether the transport is now closed.
    bool continue_closing();
    /// Blocks for the rest of the linger time, if it `can_wait`.
    void finish_closing();

    /// Keeps ticks on a fixed grid. After a stall, only a bounded stretch is caught up.
    void schedule_next_tick(NetTime interval);
    bool is_tick_due() const { return now() >= next_tick_; }
    /// Waits for the next tick, and calls `receive` whenever data may have arrived. Unless it `can_wait`, it returns at
    /// once.
    void wait_for_tick(FunctionRef<void()> receive);
    /// Like `wait_for_tick`, but receives only every `interval`: waking for each packet costs more than handling it.
    void sleep_until_tick(NetTime interval, FunctionRef<void()> receive);

private:
    /// False on virtual time and in a browser, where nothing can happen during a wait.
    bool can_wait() const;

    std::function<NetTime()> clock_;
    std::unique_ptr<Transport> transport_;
    NetTime last_poll_ = NetTime::min();
    NetTime max_simulated_delay_{0};
    NetTime linger_deadline_{0};
    NetTime last_packets_deadline_ = NetTime::min();
    NetTime next_tick_ = NetTime::min();
    bool awaits_disconnection_ = false;
    bool is_running_step_ = false;
};

}  // namespace sheaf::detail
