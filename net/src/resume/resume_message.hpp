#pragma once

#include <sheaf/net/detail/resumable_transport.hpp>
#include <sheaf/net/export.hpp>

#include <array>

namespace sheaf::detail {

/// The credential with which a client resumes its session.
struct ResumeTicket {
    std::uint64_t run = 0;  ///< Random for each start of a server.
    PeerId peer = 0;
    std::array<std::uint8_t, 16> secret{};
};

/// A message of the resume layer itself. Each kind carries only the fields named for it.
struct ResumeMessage {
    enum class Kind : std::uint8_t {
        ticket,   ///< From the server: `ticket`, `timeouts` and `received`.
        ping,     ///< `received`. It asks for an ack.
        ack,      ///< `received`. It also accepts a request.
        request,  ///< A resuming client's first message: `ticket` and `received`.
        // The rest close the connection. All but `smaller_packets` also end the session.
        closed,
        other_run,
        expired,
        smaller_packets,
    };

    Kind kind = Kind::ack;
    std::uint64_t received = 0;  ///< A cumulative ack: the upper layer's messages received, over all connections.
    ResumeTicket ticket{};
    ResumeTimeouts timeouts{};

    [[nodiscard]] bool is_final() const { return kind >= Kind::closed; }
};

SHEAF_NET_API void send_resume_message(Transport& transport, PeerId connection, ResumeMessage message);
/// Returns nothing unless the bytes are exactly one resume message.
[[nodiscard]] SHEAF_NET_API std::optional<ResumeMessage> read_resume_message(std::span<const std::uint8_t> bytes);

/// The `disconnected` event that a final message stands for.
[[nodiscard]] TransportEvent disconnection_for(ResumeMessage::Kind kind, PeerId peer);

}  // namespace sheaf::detail
