#pragma once

#include "resume/conversation.hpp"
#include "resume/last_words.hpp"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

namespace sheaf::detail {

/// The server's resumable transport. A "link" is a peer of the inner one; a peer here is named for its first link.
class ReturnDesk final : public ResumableListener {
public:
    ReturnDesk(std::unique_ptr<Transport> inner, ResumeTimes times, PresenceSink on_presence);

    void issue_ticket(PeerId peer) override;
    void allow_silence(PeerId peer, NetTime time) override;

    std::optional<TransportEvent> poll(NetTime now) override;
    void send_message(PeerId peer, std::span<const std::uint8_t> bytes) override;
    void send_packet(PeerId peer, std::span<const std::uint8_t> bytes) override;
    void disconnect(PeerId peer) override;
    void flush(NetTime now) override { inner_->flush(now); }
    void wait(NetTime at_most) override { inner_->wait(at_most); }
    [[nodiscard]] bool idle() const override { return inner_->idle(); }
    [[nodiscard]] std::size_t max_packet_bytes(PeerId peer) const override;
    [[nodiscard]] std::size_t max_message_bytes() const override { return inner_->max_message_bytes(); }
    [[nodiscard]] std::string address(PeerId peer) const override;

private:
    struct Guest {
        PeerId peer = 0;
        PeerId link = 0;  ///< 0 while it has none.
        std::size_t max_packet_bytes = 0;
        std::optional<ResumeTicket> ticket{};
        Conversation conversation{};
        NetTime allowed_silence{};
        std::optional<NetTime> silence_allowed_until{};  ///< Set by the next sweep, whose time is not stale.
    };

    /// Makes an inner event one of this transport's. False if nothing is left of it.
    bool translate(TransportEvent& event);
    bool take_message(Guest& guest, TransportEvent& event);
    /// Gives the newcomer's link to the guest that the note names, or turns it away. Frees the newcomer.
    void judge_claim(Guest& newcomer, const ResumeNote& claim);
    std::optional<TransportEvent> sweep();
    /// Sends receipts and pings, and applies the time-outs. Gives the guest's last event, if it is over.
    std::optional<TransportEvent> watch(Guest& guest);

    /// Does nothing if it is away already.
    void mark_away(Guest& guest, const std::string& reason);
    void close_link(Guest& guest);
    /// Tells the guest, if it is there, and frees it.
    void dismiss(Guest& guest, ResumeNote::Kind why);

    [[nodiscard]] Guest* find(PeerId peer) const;

    std::unique_ptr<Transport> inner_;
    ResumeTimes times_;
    PresenceSink on_presence_;
    std::uint64_t run_ = 0;
    /// Ordered, so that a simulation repeats on every platform.
    std::map<PeerId, std::unique_ptr<Guest>> guests_;
    std::unordered_map<PeerId, Guest*> by_link_;
    LastWords last_words_;
    NetTime now_{};
    NetTime next_sweep_ = NetTime::min();
};

}  // namespace sheaf::detail
