#include "secure/cipher.hpp"

#include <sheaf/net/detail/secure_transport.hpp>

#include "secure/signing.hpp"

#include <sodium.h>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {
namespace {

constexpr std::size_t cipher_tag_bytes = crypto_aead_chacha20poly1305_ietf_ABYTES;
constexpr std::size_t short_counter_bytes = PacketSeal::counter_bytes;
static_assert(secure_packet_overhead == short_counter_bytes + cipher_tag_bytes);
static_assert(secure_message_overhead == 1 + cipher_tag_bytes);

using CipherNonce = std::array<std::uint8_t, crypto_aead_chacha20poly1305_ietf_NPUBBYTES>;

/// Part of each nonce, for domain separation.
enum class NonceUse : std::uint8_t { message, milestone, packet };

CipherNonce cipher_nonce(NonceUse use, std::uint64_t counter) {
    CipherNonce nonce{static_cast<std::uint8_t>(use)};
    store_number(std::span(nonce).last<8>(), counter);
    return nonce;
}

/// `sealed` may be the start of `plain`.
void seal_bytes(const PacketSeal::Key& key, NonceUse use, std::uint64_t counter, Cipher::Bytes plain,
                std::uint8_t* sealed) {
    const CipherNonce nonce = cipher_nonce(use, counter);
    crypto_aead_chacha20poly1305_ietf_encrypt(sealed, nullptr, plain.data(), plain.size(), nullptr, 0, nullptr,
                                              nonce.data(), key.data());
}

bool open_bytes(const PacketSeal::Key& key, NonceUse use, std::uint64_t counter, Cipher::Bytes sealed,
                std::uint8_t* plain) {
    const CipherNonce nonce = cipher_nonce(use, counter);
    return crypto_aead_chacha20poly1305_ietf_decrypt(plain, nullptr, nullptr, sealed.data(), sealed.size(), nullptr, 0,
                                                     nonce.data(), key.data()) == 0;
}

}  // namespace

SessionKeys::~SessionKeys() {
    sodium_memzero(receive.data(), receive.size());
    sodium_memzero(send.data(), send.size());
}

PacketSeal::~PacketSeal() {
    sodium_memzero(key_.data(), key_.size());
}

void PacketSeal::place(std::span<const std::uint8_t> plain, std::span<std::uint8_t> packet) {
    assert(packet.size() == plain.size() + overhead);
    // libstdc++ 12 compiles `std::ranges::copy` from const bytes into a loop, which takes ten times as long.
    std::copy_n(plain.data(), plain.size(), &packet[counter_bytes]);
}

void PacketSeal::apply(std::span<std::uint8_t> packet) const {
    assert(packet.size() >= overhead);
    store_number(packet.first<counter_bytes>(), counter_);
    const std::span<std::uint8_t> plain = packet.subspan(counter_bytes, packet.size() - overhead);
    seal_bytes(key_, NonceUse::packet, counter_, plain, plain.data());
}

Cipher::Opened Cipher::open_packet(Bytes sealed, std::span<std::uint8_t> buffer) {
    if (sealed.size() < secure_packet_overhead || sealed.size() - secure_packet_overhead > buffer.size()) return {};
    const std::uint64_t largest_known = std::max(window_.newest(), last_milestone_);
    const auto ahead = static_cast<std::int16_t>(load_number(sealed.first<short_counter_bytes>()) - largest_known);
    const std::uint64_t counter = largest_known + ahead;

    // Authenticate first: a forged packet must not move the replay window, nor count as a replay.
    if (!open_bytes(keys_.receive, NonceUse::packet, counter, sealed.subspan(short_counter_bytes), buffer.data()))
        return {};
    if (!window_.is_new(counter)) return {Verdict::replayed};
    window_.accept(counter);
    return {Verdict::genuine, buffer.first(sealed.size() - secure_packet_overhead)};
}

Cipher::Bytes Cipher::seal_message(Bytes plain, std::vector<std::uint8_t>& buffer) {
    buffer.resize(plain.size() + secure_message_overhead);
    buffer[0] = static_cast<std::uint8_t>(NonceUse::message);
    seal_bytes(keys_.send, NonceUse::message, ++sent_messages_, plain, &buffer[1]);
    return buffer;
}

Cipher::Bytes Cipher::seal_milestone(std::span<std::uint8_t> buffer) {
    buffer[0] = static_cast<std::uint8_t>(NonceUse::milestone);
    seal_bytes(keys_.send, NonceUse::milestone, ++sent_messages_, {}, &buffer[1]);
    return buffer.first(secure_message_overhead);
}

Cipher::Opened Cipher::open_message(Bytes sealed, std::vector<std::uint8_t>& buffer) {
    if (sealed.size() < secure_message_overhead) return {};
    const auto use = static_cast<NonceUse>(sealed[0]);
    if (use != NonceUse::message && use != NonceUse::milestone) return {};
    buffer.resize(sealed.size());
    if (!open_bytes(keys_.receive, use, received_messages_ + 1, sealed.subspan(1), buffer.data())) return {};
    ++received_messages_;
    if (use == NonceUse::message)
        return {Verdict::genuine, Bytes(buffer).first(sealed.size() - secure_message_overhead)};
    last_milestone_ += packets_per_milestone;
    return {Verdict::milestone};
}

bool Cipher::is_genuine_message(Bytes sealed, std::size_t queued) const {
    if (sealed.size() < secure_message_overhead) return false;
    const auto use = static_cast<NonceUse>(sealed[0]);
    // With a null output, libsodium only checks the tag.
    return (use == NonceUse::message || use == NonceUse::milestone) &&
           open_bytes(keys_.receive, use, received_messages_ + queued + 1, sealed.subspan(1), nullptr);
}

}  // namespace sheaf::detail
