#include "round_trip.hpp"
#include "secure/cipher.hpp"

#include <sheaf/net/detail/secrets.hpp>
#include <sheaf/net/detail/secure_transport.hpp>
#include <sheaf/net/detail/token_validator.hpp>

#include <algorithm>
#include <array>

namespace codecs {

TEST_CASE("A join token is read back, and is worthless with any letter changed or missing") {
    const SecretKey issuer = SecretKey::generate();
    check_always([&] {
        JoinToken sent{.issued = TokenTime(std::chrono::milliseconds(any_natural(48))),
                       .grant = {any_bytes(254) + "x", issuer.public_key(), any_bytes(255),
                                 std::chrono::milliseconds(1 + any_natural(31))}};
        std::ranges::copy(any_bytes(sent.id.size()), sent.id.begin());
        std::string text = sent.sign(issuer);
        expect(JoinToken::read(text).value().sign(issuer) == text &&
               JoinToken::is_signed_by(text, issuer.public_key()));
        expect(!JoinToken::read(text.substr(0, below(text.size()))));

        char& letter = text[below(text.size())];
        letter = letter == 'A' ? 'B' : 'A';
        expect(!JoinToken::is_signed_by(text, issuer.public_key()));
    });
}

TEST_CASE("A secret key and its public key are read back, and neither is taken for the other") {
    check_always([] {
        std::string digits;
        for (const char pick : any_bytes(64) + std::string(64, '7')) digits += "0123456789abcdef"[pick & 15];
        const std::string text = std::string(secret_key_mark) + digits.substr(0, 64);
        const PublicKey key = SecretKey::parse(text + (either() ? "\r\n" : "")).value().public_key();
        expect(PublicKey::parse(key.text()) == key && !SecretKey::parse(key.text()) && !PublicKey::parse(text));
        expect(!SecretKey::parse(text.substr(0, below(text.size()))) && !PublicKey::parse(key.text().substr(1)));
    });
}

TEST_CASE("A sealed packet opens once, and not at all if it is cut short or a bit is flipped") {
    check_always([] {
        Cipher sender(SessionKeys{.send = {1}});
        Cipher receiver(SessionKeys{.receive = {1}});
        std::array<std::uint8_t, 100 + secure_packet_overhead> sealed_room{};
        std::array<std::uint8_t, 100> room{};
        for (std::size_t lost = any_natural(6); lost > 0; --lost) static_cast<void>(sender.next_packet_seal());
        const std::string text = any_bytes(room.size());
        const std::vector<std::uint8_t> plain(text.begin(), text.end());
        const std::span<std::uint8_t> sealed = std::span(sealed_room).first(plain.size() + secure_packet_overhead);
        PacketSeal::place(plain, sealed);
        sender.next_packet_seal().apply(sealed);

        std::vector<std::uint8_t> damaged(sealed.begin(), sealed.end());
        damaged[below(damaged.size())] ^= static_cast<std::uint8_t>(1U << below(8));
        expect(receiver.open_packet(damaged, room).verdict != Cipher::Verdict::genuine);
        expect(receiver.open_packet(sealed.first(below(sealed.size())), room).verdict == Cipher::Verdict::forged);
        const Cipher::Opened opened = receiver.open_packet(sealed, room);
        expect(opened.verdict == Cipher::Verdict::genuine && std::ranges::equal(opened.plain, plain));
        expect(receiver.open_packet(sealed, room).verdict == Cipher::Verdict::replayed);
    });
}

}  // namespace codecs
