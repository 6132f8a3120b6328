#include "secure/key_exchange.hpp"

#include "secure/signing.hpp"

#include <sodium.h>

#include <algorithm>

namespace sheaf::detail {
namespace {

constexpr std::string_view exchange_magic = "SHEF";
constexpr std::string_view exchange_purpose = "sheaf key exchange";

/// The magic and the version start both messages in every version, so that any two can tell that they differ.
constexpr std::size_t exchange_head_bytes = 8;
constexpr std::size_t key_offer_bytes = exchange_head_bytes + crypto_kx_PUBLICKEYBYTES;
constexpr std::size_t key_answer_bytes = key_offer_bytes + sizeof(PublicKey) + signature_bytes;

std::vector<std::uint8_t> exchange_head(std::uint32_t version) {
    std::vector<std::uint8_t> bytes;
    append_all(bytes, exchange_magic);
    append_number(bytes, version, 4);
    return bytes;
}

std::optional<std::uint64_t> exchange_version(std::span<const std::uint8_t> bytes) {
    if (bytes.size() < exchange_head_bytes || !std::ranges::equal(bytes.first(4), exchange_magic)) return std::nullopt;
    return load_number(bytes.subspan(4, 4));
}

std::string version_mismatch(std::uint64_t server, std::uint64_t client) {
    return "the server speaks protocol version " + std::to_string(server) + " and the client version " +
           std::to_string(client);
}

std::vector<std::uint8_t> exchange_transcript(std::span<const std::uint8_t> offer,
                                              std::span<const std::uint8_t> unsigned_answer) {
    std::vector<std::uint8_t> transcript;
    append_all(transcript, offer);
    append_all(transcript, unsigned_answer);
    return transcript;
}

/// Without this, a relay could sign another server's ephemeral key as its own, and pass that server off as itself.
SessionKeys bound_to_transcript(const SessionKeys& shared, std::span<const std::uint8_t> transcript) {
    SessionKeys keys;
    for (const auto direction : {&SessionKeys::receive, &SessionKeys::send}) {
        crypto_generichash((keys.*direction).data(), (keys.*direction).size(), transcript.data(), transcript.size(),
                           (shared.*direction).data(), (shared.*direction).size());
    }
    return keys;
}

}  // namespace

EphemeralKey::EphemeralKey() {
    start_sodium();
    crypto_kx_keypair(public_key.data(), secret.data());
}

EphemeralKey::~EphemeralKey() {
    sodium_memzero(secret.data(), secret.size());
}

KeyOffer::KeyOffer(std::uint32_t version) : version_(version), bytes_(exchange_head(version)) {
    append_all(bytes_, key_.public_key);
}

KeyAgreement KeyOffer::take_answer(std::span<const std::uint8_t> answer, std::optional<PublicKey>& pin) const {
    const std::optional<std::uint64_t> version = exchange_version(answer);
    if (version && *version != version_)
        return {.failure = version_mismatch(*version, version_), .is_version_mismatch = true};
    if (!version || answer.size() != key_answer_bytes) return {.failure = "the server's key exchange cannot be read"};

    PublicKey server_key;
    std::ranges::copy(answer.subspan(key_offer_bytes, sizeof server_key), server_key.bytes.begin());
    const auto transcript = exchange_transcript(bytes_, answer.first(answer.size() - signature_bytes));
    SessionKeys shared;
    if (!is_signed_for(exchange_purpose, transcript, answer.last<signature_bytes>(), server_key) ||
        crypto_kx_client_session_keys(shared.receive.data(), shared.send.data(), key_.public_key.data(),
                                      key_.secret.data(), &answer[exchange_head_bytes]) != 0) {
        return {.failure = "the key exchange was forged or damaged"};
    }
    if (pin && *pin != server_key) {
        return {.failure = "the server's key is " + server_key.text() + ", not the expected " + pin->text()};
    }
    pin = server_key;
    return {.keys = bound_to_transcript(shared, transcript)};
}

KeyAgreement answer_key_offer(std::span<const std::uint8_t> offer, std::uint32_t version, const SecretKey& server_key) {
    const char* const unreadable = "the client's key exchange cannot be read";
    std::vector<std::uint8_t> answer = exchange_head(version);
    const std::optional<std::uint64_t> offered = exchange_version(offer);
    if (offered && *offered != version)
        return {.failure = version_mismatch(version, *offered), .is_version_mismatch = true, .answer = answer};
    if (!offered || offer.size() != key_offer_bytes) return {.failure = unreadable};

    const EphemeralKey key;
    SessionKeys shared;
    if (crypto_kx_server_session_keys(shared.receive.data(), shared.send.data(), key.public_key.data(),
                                      key.secret.data(), &offer[exchange_head_bytes]) != 0) {
        return {.failure = unreadable};
    }
    append_all(answer, key.public_key);
    append_all(answer, server_key.public_key().bytes);
    const std::vector<std::uint8_t> transcript = exchange_transcript(offer, answer);
    append_all(answer, sign_for(exchange_purpose, transcript, server_key));
    return {.keys = bound_to_transcript(shared, transcript), .answer = std::move(answer)};
}

}  // namespace sheaf::detail
