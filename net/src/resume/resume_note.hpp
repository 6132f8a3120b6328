#pragma once

#include <sheaf/net/detail/resumable_transport.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace sheaf::detail {

/// What a client shows to be taken for the peer that it was.
struct ResumeTicket {
    std::uint64_t run = 0;  ///< Random for each start of a server.
    PeerId peer = 0;
    std::array<std::uint8_t, 16> secret{};
};

/// A message between the two resumable transports. Each kind carries only the fields named for it.
struct ResumeNote {
    enum class Kind : std::uint8_t {
        ticket,   ///< From the server: `ticket`, `times` and `received`.
        ping,     ///< `received`. It asks for a receipt.
        receipt,  ///< `received`. It also accepts a claim.
        claim,    ///< A returning client's first message: `ticket` and `received`.
        // Each of the rest ends the connection, and all but the last end the peer for good.
        closed,
        other_run,
        expired,
        smaller_packets,
    };

    Kind kind = Kind::receipt;
    std::uint64_t received = 0;  ///< How many of the user's messages the sender has had, on all connections.
    ResumeTicket ticket{};
    ResumeTimes times{};

    [[nodiscard]] bool is_final() const { return kind >= Kind::closed; }
};

void send_note(Transport& transport, PeerId link, ResumeNote note);
/// Gives nothing unless the bytes are exactly one note.
[[nodiscard]] std::optional<ResumeNote> read_note(std::span<const std::uint8_t> bytes);

/// The event that a final note stands for.
[[nodiscard]] TransportEvent ending_of(ResumeNote::Kind kind, PeerId peer);

}  // namespace sheaf::detail
