#include "secure/encrypted_transport.hpp"
#include "secure/key_exchange.hpp"

#include <sheaf/net/detail/transport.hpp>

namespace sheaf::detail {
namespace {

class SecureClient final : public EncryptedTransport {
public:
    SecureClient(std::unique_ptr<Transport> inner, KeyPin pin, SecureSettings settings)
        : EncryptedTransport(std::move(inner), std::move(settings)), pin_(std::move(pin)) {}

    void disconnect(PeerId peer) override {
        if (peer == server_peer) offer_.reset();
        EncryptedTransport::disconnect(peer);
    }

private:
    std::optional<TransportEvent> exchange_keys(const TransportEvent& event, NetTime now) override {
        if (event.kind == TransportEvent::Kind::connected) {
            deadline_ = now + settings_.exchange_timeout;
            inner_->send_message(server_peer, offer_.emplace(settings_.version).bytes());
            return std::nullopt;
        }
        if (event.kind == TransportEvent::Kind::disconnected) {
            offer_.reset();
            return event;
        }
        if (!offer_) return std::nullopt;

        const KeyAgreement agreement = offer_->take_answer(event.bytes, *pin_);
        offer_.reset();
        return agreement.keys ? admit(server_peer, *agreement.keys) : fail(agreement.failure, false);
    }

    std::optional<TransportEvent> expire_exchanges(NetTime now) override {
        if (!offer_ || now < deadline_) return std::nullopt;
        return fail("the server left the key exchange unanswered", true);
    }

    TransportEvent fail(const std::string& reason, bool timed_out) {
        disconnect(server_peer);
        ++counters().failed_key_exchanges;
        return disconnection(server_peer, reason, timed_out);
    }

    KeyPin pin_;
    std::optional<KeyOffer> offer_;  ///< Set until the server answers it.
    NetTime deadline_{0};
};

}  // namespace

std::unique_ptr<Transport> secure_client(std::unique_ptr<Transport> inner, KeyPin pin, SecureSettings settings) {
    if (!pin) pin = std::make_shared<std::optional<PublicKey>>();
    return std::make_unique<SecureClient>(std::move(inner), std::move(pin), std::move(settings));
}

TransportFactory secure_connector(TransportFactory connect, std::optional<PublicKey> server_key,
                                  SecureSettings settings) {
    return [connect = std::move(connect), pin = std::make_shared<std::optional<PublicKey>>(server_key),
            settings = std::move(settings)] { return secure_client(open_transport(connect), pin, settings); };
}

}  // namespace sheaf::detail
