#pragma once

#include "session/transcript.hpp"
#include "target.hpp"

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/net/detail/packet_stream.hpp>
#include <sheaf/testing/detail/memory_network.hpp>

#include <memory>
#include <string_view>

// An input for a server or a client is a list of edits to a real session, so it is short and yet reaches any state:
//
//     first piece    a byte of `Setting` flags, and a byte that chooses the session
//     each other     how many real events come first, a byte of `Edit` flags, and a message or a packet's payload
namespace sheaf::fuzz {

struct Setting {
    static constexpr std::uint8_t traced = 1;  ///< The receiver writes a trace and a dump.
    static constexpr std::uint8_t deaf = 2;    ///< Nothing is acked but by a `raw` edit.

    explicit Setting(std::string_view input);

    std::uint8_t flags = 0;
    std::uint8_t session = 0;
};

struct Edit {
    static constexpr std::uint8_t extra = 1;   ///< It does not take the place of the next real event.
    static constexpr std::uint8_t raw = 2;     ///< A packet that brings its own number and acks.
    static constexpr std::uint8_t late = 4;    ///< A packet that the next one overtakes.
    static constexpr std::uint8_t packet = 8;  ///< Where edits are messages, this one is a packet.
};

/// One input for each of the session's events of that kind, which puts the event in its own place.
void add_session_seeds(const Transcript& session, std::size_t number, Event::Kind kind, Inputs& seeds);

/// Plays one end of a link from a transcript and an input.
class ScriptedPeer {
public:
    /// `lane` is the direction in which `transport` sends.
    ScriptedPeer(std::unique_ptr<detail::Transport> transport, detail::MemoryLane& lane, std::string_view input);

    /// Edits are of that `kind`. A few real events follow the last, to show what it did to the receiver.
    void play(const Transcript& session, Event::Kind kind, detail::FunctionRef<void()> step_receiver);
    /// Whether the receiver said goodbye first.
    bool was_refused() const { return was_refused_; }

private:
    void send_message(std::string_view bytes) const;
    void send_packet(std::string_view bytes, std::uint8_t flags);
    void listen();

    std::unique_ptr<detail::Transport> transport_;
    detail::MemoryLane& lane_;
    std::string_view input_;
    detail::PacketStream stream_;
    bool was_refused_ = false;
};

}  // namespace sheaf::fuzz
