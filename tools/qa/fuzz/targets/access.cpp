// What a stranger can reach ahead of the encryption. An input that starts with a letter or a digit is a join token or a
// key. Otherwise each piece is slipped into an encrypted link: a byte of `Injection` flags, and a message or a packet.

#include "pieces.hpp"
#include "target.hpp"

#include <sheaf/net/detail/secrets.hpp>
#include <sheaf/net/detail/secure_transport.hpp>
#include <sheaf/net/detail/token_validator.hpp>
#include <sheaf/testing/detail/memory_network.hpp>

#include <cctype>

namespace sheaf::fuzz {
namespace {

struct Injection {
    static constexpr std::uint8_t from_server = 1;
    static constexpr std::uint8_t packet = 2;
    static constexpr std::uint8_t after_step = 4;
    static constexpr std::uint8_t after_keys = 8;
};

constexpr std::string_view honest_words = "only these pass";
constexpr detail::TokenTime token_time{std::chrono::hours(1)};

std::string key_file_text() {
    return std::string(detail::secret_key_mark) + std::string(64, '7');
}

const SecretKey& known_key() {
    static const SecretKey key = SecretKey::parse(key_file_text()).value();
    return key;
}

const std::string& honest_token() {
    static const std::string token =
        detail::JoinToken{.issued = token_time, .grant = {"ada", known_key().public_key(), "eu-1"}}.sign(known_key());
    return token;
}

bool run_secret_text(std::string_view text) {
    const PublicKey key = known_key().public_key();
    const detail::TokenValidator gate({.issuers = {key}, .server_key = key, .server_name = "eu-1"});
    const detail::TokenValidator::Verdict verdict = gate.check(text, token_time);
    require(verdict.token.has_value() == (text == honest_token()), "a token was taken that its issuer never signed");
    require_plain_text(verdict.refusal);
    return verdict.token || PublicKey::parse(text) || SecretKey::parse(text);
}

/// One end of the link, which says `honest_words` in each way once it can.
struct SecureEnd {
    void step() {
        using Kind = detail::TransportEvent::Kind;
        while (const std::optional<detail::TransportEvent> event = secure->poll({})) {
            if (event->kind == Kind::connected) {
                secure->send_message(1, bytes_of(honest_words));
                secure->send_packet(1, bytes_of(honest_words));
            } else if (event->kind == Kind::disconnected) {
                require_plain_text(event->reason);
                is_cut_off = true;
            } else {
                require(text_of(event->bytes) == honest_words && ++heard <= 2, "forged bytes were let through");
            }
        }
    }

    detail::Transport* carrier = nullptr;
    std::unique_ptr<detail::Transport> secure{};
    int heard = 0;
    bool is_cut_off = false;
};

bool run_injections(std::string_view input) {
    detail::MemoryNetwork network;
    std::unique_ptr<detail::Transport> listener = network.listen();
    std::unique_ptr<detail::Transport> transport = network.connect();
    SecureEnd server{listener.get(), detail::secure_server(std::move(listener), known_key(), {.version = 1})};
    SecureEnd client{transport.get(), detail::secure_client(std::move(transport), {}, {.version = 1})};
    const auto step = [&](int count) {
        for (; count > 0; --count) {
            client.step();
            server.step();
        }
    };
    for (std::string_view piece : split(input)) {
        const std::uint8_t flags = take_byte(piece);
        step(((flags & Injection::after_step) != 0 ? 1 : 0) + ((flags & Injection::after_keys) != 0 ? 2 : 0));
        detail::Transport& carrier = *((flags & Injection::from_server) != 0 ? server : client).carrier;
        if ((flags & Injection::packet) != 0) {
            carrier.send_packet(1, bytes_of(piece.substr(0, detail::largest_packet_limit)));
        } else {
            carrier.send_message(1, bytes_of(piece.substr(0, carrier.max_message_bytes())));
        }
    }
    step(3);
    return server.heard + client.heard == 4 && !server.is_cut_off && !client.is_cut_off;
}

bool run_access(std::string_view input) {
    const bool is_text = !input.empty() && std::isalnum(static_cast<unsigned char>(input.front())) != 0;
    return is_text ? run_secret_text(input) : run_injections(input);
}

Inputs access_seeds() {
    Inputs seeds{honest_token(), known_key().public_key().text(), key_file_text()};
    // As packets they are dropped. One flipped flag makes each an offer, an answer or a sealed message.
    const std::string head = std::string("SHEF\x01\0\0\0", 8);
    const std::string key = text_of(known_key().public_key().bytes);
    seeds.push_back(as_byte(Injection::packet) + head + key);
    seeds.push_back(as_byte(Injection::packet | Injection::from_server) + head + key + key + key + key);
    seeds.push_back(as_byte(Injection::packet | Injection::after_keys) + key);
    return seeds;
}

}  // namespace

Target access_target() {
    return {"access", Syntax::bits, run_access, access_seeds};
}

}  // namespace sheaf::fuzz
