#pragma once

#include <sheaf/host/host_loop.hpp>
#include <sheaf/net/detail/resumable_transport.hpp>

#include <memory>
#include <vector>

namespace duel {

/// One end of a link that the test drives directly, to play a peer that breaks the protocol.
struct RawPeer {
    std::unique_ptr<sheaf::detail::Transport> transport;
    std::vector<sheaf::detail::ControlMessage> heard{};
    bool is_disconnected = false;

    // The other end is peer 1, be it the server or the first client.
    void send(const sheaf::detail::ControlMessage& message) const { send_bytes(encode_message(message)); }
    void send_bytes(const std::vector<std::uint8_t>& bytes) const { transport->send_message(1, bytes); }

    void listen() {
        using Kind = sheaf::detail::TransportEvent::Kind;
        while (const auto event = transport->poll({})) {
            const bool is_note = !event->bytes.empty() && event->bytes[0] == sheaf::detail::resume_marker;
            if (event->kind == Kind::message && !is_note)
                heard.push_back(sheaf::detail::decode_message(event->bytes).value());
            if (event->kind == Kind::disconnected) is_disconnected = true;
        }
    }

    /// Throws unless the last message is a `Message`.
    template <class Message>
    Message last() {
        listen();
        return std::get<Message>(heard.at(heard.size() - 1));
    }
};

}  // namespace duel
