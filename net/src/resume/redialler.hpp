#pragma once

#include "resume/conversation.hpp"

#include <memory>
#include <optional>
#include <string>

namespace sheaf::detail {

/// A client's resumable transport.
class Redialler final : public Transport {
public:
    Redialler(std::unique_ptr<Transport> first, Redial redial, PresenceSink on_presence);

    std::optional<TransportEvent> poll(NetTime now) override;
    void send_message(PeerId peer, std::span<const std::uint8_t> bytes) override;
    void send_packet(PeerId peer, std::span<const std::uint8_t> bytes) override;
    void disconnect(PeerId peer) override;
    void flush(NetTime now) override { link_->flush(now); }
    void wait(NetTime at_most) override { link_->wait(at_most); }
    [[nodiscard]] bool idle() const override { return link_->idle(); }
    [[nodiscard]] std::size_t max_packet_bytes(PeerId /*peer*/) const override { return max_packet_bytes_; }
    [[nodiscard]] std::size_t max_message_bytes() const override { return link_->max_message_bytes(); }
    [[nodiscard]] std::string address(PeerId peer) const override { return link_->address(peer); }

private:
    enum class Stage : std::uint8_t {
        linked,    ///< Also while the first connection is being made.
        resting,   ///< Between two tries.
        dialling,  ///< Until the new connection stands, or reports that it will not.
        claiming,  ///< Until the server answers the claim.
        ended,
    };

    /// Each makes an event of the link one of this transport's, and is false if nothing is left of it.
    bool translate_linked(TransportEvent& event);
    bool translate_away(TransportEvent& event);
    std::optional<TransportEvent> sweep();

    [[nodiscard]] bool may_return() const { return ticket_ && redial_ && times_.reconnect_timeout > NetTime(0); }
    void lose_link(const std::string& reason);
    void dial();
    void claim();
    void rest(std::string failure, bool was_answered);
    TransportEvent end(TransportEvent ending);

    /// Never null: a dead link stays until the next one replaces it.
    std::unique_ptr<Transport> link_;
    Redial redial_;
    PresenceSink on_presence_;
    Conversation conversation_;
    std::optional<ResumeTicket> ticket_;
    ResumeTimes times_;
    std::string last_failure_;
    std::size_t max_packet_bytes_ = largest_packet_limit;
    Stage stage_ = Stage::linked;
    NetTime stage_deadline_{};  ///< Of resting and of claiming.
    NetTime next_rest_{};       ///< After the next try that is answered and fails.
    NetTime now_{};
    NetTime next_sweep_ = NetTime::min();
};

}  // namespace sheaf::detail
