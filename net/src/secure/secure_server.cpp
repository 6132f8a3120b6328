#include "secure/key_exchange.hpp"
#include "secure/sealed_transport.hpp"

#include <map>
#include <utility>

namespace sheaf::detail {
namespace {

class SecureServer final : public SealedTransport {
public:
    SecureServer(std::unique_ptr<Transport> carrier, const SecretKey& key, SecureSettings chosen)
        : SealedTransport(std::move(carrier), std::move(chosen)), key_(key) {}

private:
    struct Newcomer {
        std::string address;
        NetTime deadline;
    };

    /// Ids rise with time, so the first has the nearest deadline.
    using Newcomers = std::map<PeerId, Newcomer>;

    std::optional<TransportEvent> exchange_keys(const TransportEvent& event, NetTime now) override {
        if (event.kind == TransportEvent::Kind::connected) {
            newcomers_[event.peer] = {inner().address(event.peer), now + settings().patience};
            return std::nullopt;
        }
        const auto newcomer = newcomers_.find(event.peer);
        if (newcomer == newcomers_.end()) return std::nullopt;
        if (event.kind == TransportEvent::Kind::disconnected) {
            turn_away(newcomer, "is gone: " + event.reason);
            return std::nullopt;
        }

        const KeyAgreement agreement = answer_key_offer(event.bytes, settings().version, key_);
        if (!agreement.answer.empty()) inner().send_message(event.peer, agreement.answer);
        if (!agreement.keys) {
            turn_away(newcomer, "was refused: " + agreement.failure, !agreement.answer.empty());
            return std::nullopt;
        }
        newcomers_.erase(newcomer);
        return admit(event.peer, *agreement.keys);
    }

    std::optional<TransportEvent> expire_exchanges(NetTime now) override {
        while (!newcomers_.empty() && now >= newcomers_.begin()->second.deadline) {
            turn_away(newcomers_.begin(), "was dropped: the client did not start the key exchange in time");
        }
        return std::nullopt;
    }

    void turn_away(Newcomers::iterator newcomer, const std::string& what_happened, bool for_its_version = false) {
        const std::string sentence = newcomer->second.address + " " + what_happened;
        inner().disconnect(newcomer->first);
        newcomers_.erase(newcomer);
        ++(for_its_version ? counters().other_versions : counters().failed_key_exchanges);
        if (settings().report) settings().report(sentence);
    }

    SecretKey key_;
    Newcomers newcomers_;
};

}  // namespace

std::unique_ptr<Transport> secure_server(std::unique_ptr<Transport> inner, const SecretKey& key,
                                         SecureSettings settings) {
    return std::make_unique<SecureServer>(std::move(inner), key, std::move(settings));
}

}  // namespace sheaf::detail
