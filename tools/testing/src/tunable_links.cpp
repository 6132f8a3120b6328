#include "tunable_links.hpp"

#include <sheaf/net/detail/impaired_transport.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace sheaf::detail {
namespace {

using LinkBytes = std::span<const std::uint8_t>;

/// The sending half of a transport that others share.
class SendingHalf : public Transport {
public:
    explicit SendingHalf(std::shared_ptr<Transport> shared) : shared_(std::move(shared)) {}

    std::optional<TransportEvent> poll(NetTime /*now*/) override { return std::nullopt; }
    void send_message(PeerId peer, LinkBytes bytes) override { shared_->send_message(peer, bytes); }
    void send_packet(PeerId peer, LinkBytes bytes) override { shared_->send_packet(peer, bytes); }
    void disconnect(PeerId peer) override { shared_->disconnect(peer); }
    void flush(NetTime now) override { shared_->flush(now); }
    void wait(NetTime at_most) override { shared_->wait(at_most); }
    bool idle() const override { return shared_->idle(); }
    std::size_t max_packet_bytes(PeerId peer) const override { return shared_->max_packet_bytes(peer); }
    std::size_t max_message_bytes() const override { return shared_->max_message_bytes(); }
    std::string address(PeerId peer) const override { return shared_->address(peer); }

protected:
    const std::shared_ptr<Transport>& shared() const { return shared_; }

private:
    std::shared_ptr<Transport> shared_;
};

class TunableLinks final : public SendingHalf {
public:
    TunableLinks(std::unique_ptr<Transport> inner, std::function<LinkSpec(PeerId)> spec_of, std::uint64_t seed)
        : SendingHalf(std::move(inner)), spec_of_(std::move(spec_of)), seed_(seed) {}

    std::optional<TransportEvent> poll(NetTime now) override {
        std::optional<TransportEvent> event = shared()->poll(now);
        while (event && disconnected_.contains(event->peer)) event = shared()->poll(now);
        return event;
    }
    void send_message(PeerId peer, LinkBytes bytes) override { link_to(peer).send_message(peer, bytes); }
    void send_packet(PeerId peer, LinkBytes bytes) override { link_to(peer).send_packet(peer, bytes); }
    void disconnect(PeerId peer) override {
        disconnected_.insert(peer);
        link_to(peer).disconnect(peer);
    }
    void flush(NetTime now) override {
        for (const auto& [peer, link] : links_) link->flush(now);
    }
    bool idle() const override {
        return std::ranges::all_of(links_, [](const auto& entry) { return entry.second->idle(); });
    }

private:
    Transport& link_to(PeerId peer) {
        std::unique_ptr<ImpairedTransport>& link = links_[peer];
        if (!link) link = impair(std::make_unique<SendingHalf>(shared()), {}, seed_ + peer);
        link->set_spec(spec_of_(peer));
        return *link;
    }

    std::function<LinkSpec(PeerId)> spec_of_;
    std::uint64_t seed_;
    std::map<PeerId, std::unique_ptr<ImpairedTransport>> links_;
    std::set<PeerId> disconnected_;
};

}  // namespace

std::unique_ptr<Transport> tune_links(std::unique_ptr<Transport> inner, std::function<LinkSpec(PeerId)> spec_of,
                                      std::uint64_t seed) {
    return std::make_unique<TunableLinks>(std::move(inner), std::move(spec_of), seed);
}

}  // namespace sheaf::detail
