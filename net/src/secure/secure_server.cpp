#include "secure/encrypted_transport.hpp"
#include "secure/key_exchange.hpp"

#include <map>

namespace sheaf::detail {
namespace {

class SecureServer final : public EncryptedTransport {
public:
    SecureServer(std::unique_ptr<Transport> inner, const SecretKey& key, SecureSettings settings)
        : EncryptedTransport(std::move(inner), std::move(settings)), key_(key) {}

private:
    struct PendingExchange {
        std::string address;
        NetTime deadline;
    };

    /// Ids rise with time, so the first has the nearest deadline.
    using PendingExchanges = std::map<PeerId, PendingExchange>;

    std::optional<TransportEvent> exchange_keys(const TransportEvent& event, NetTime now) override {
        if (event.kind == TransportEvent::Kind::connected) {
            pending_[event.peer] = {inner_->address(event.peer), now + settings_.exchange_timeout};
            return std::nullopt;
        }
        const auto exchange = pending_.find(event.peer);
        if (exchange == pending_.end()) return std::nullopt;
        if (event.kind == TransportEvent::Kind::disconnected) {
            reject(exchange, "is gone: " + event.reason);
            return std::nullopt;
        }

        const KeyAgreement agreement = answer_key_offer(event.bytes, settings_.version, key_);
        if (!agreement.answer.empty()) inner_->send_message(event.peer, agreement.answer);
        if (!agreement.keys) {
            reject(exchange, "was refused: " + agreement.failure, agreement.is_version_mismatch);
            return std::nullopt;
        }
        pending_.erase(exchange);
        return admit(event.peer, *agreement.keys);
    }

    std::optional<TransportEvent> expire_exchanges(NetTime now) override {
        while (!pending_.empty() && now >= pending_.begin()->second.deadline) {
            reject(pending_.begin(), "was dropped: the client did not start the key exchange in time");
        }
        return std::nullopt;
    }

    void reject(PendingExchanges::iterator exchange, const std::string& what_happened,
                bool is_version_mismatch = false) {
        const std::string sentence = exchange->second.address + " " + what_happened;
        inner_->disconnect(exchange->first);
        pending_.erase(exchange);
        ++(is_version_mismatch ? counters().other_versions : counters().failed_key_exchanges);
        if (settings_.report) settings_.report(sentence);
    }

    SecretKey key_;
    PendingExchanges pending_;
};

}  // namespace

std::unique_ptr<Transport> secure_server(std::unique_ptr<Transport> inner, const SecretKey& key,
                                         SecureSettings settings) {
    return std::make_unique<SecureServer>(std::move(inner), key, std::move(settings));
}

}  // namespace sheaf::detail
