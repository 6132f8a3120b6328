#include <sheaf/net/detail/secrets.hpp>
#include <sheaf/net/keys.hpp>

#include "secure/signing.hpp"

#include <sodium.h>

#include <stdexcept>

namespace sheaf {
namespace {

using KeyBytes = std::array<std::uint8_t, 32>;
static_assert(sizeof(KeyBytes) == crypto_sign_SEEDBYTES && sizeof(PublicKey) == crypto_sign_PUBLICKEYBYTES);
static_assert(sizeof(SecretKey) == crypto_sign_SECRETKEYBYTES);

constexpr std::string_view key_file_label = "the key file";

/// Wipes a copy of a secret on destruction.
template <class Bytes>
struct Wiped {
    Bytes value{};

    ~Wiped() { sodium_memzero(value.data(), value.size()); }
};

bool read_key_digits(std::string_view digits, KeyBytes& bytes) {
    return digits.size() == 2 * bytes.size() &&
           sodium_hex2bin(bytes.data(), bytes.size(), digits.data(), digits.size(), nullptr, nullptr, nullptr) == 0;
}

void append_key_digits(std::string& text, const KeyBytes& bytes) {
    Wiped<std::array<char, 2 * sizeof(KeyBytes) + 1>> digits;
    text += sodium_bin2hex(digits.value.data(), digits.value.size(), bytes.data(), bytes.size());
}

}  // namespace

std::optional<PublicKey> PublicKey::parse(std::string_view text) {
    detail::start_sodium();
    PublicKey key;
    const bool is_valid = read_key_digits(detail::trim_secret(text), key.bytes) &&
                          crypto_core_ed25519_is_valid_point(key.bytes.data()) == 1;
    return is_valid ? std::optional(key) : std::nullopt;
}

std::string PublicKey::text() const {
    std::string digits;
    append_key_digits(digits, bytes);
    return digits;
}

SecretKey::SecretKey(std::span<const std::uint8_t, 32> seed) {
    PublicKey unused;
    crypto_sign_seed_keypair(unused.bytes.data(), bytes_.data(), seed.data());
}

SecretKey::~SecretKey() {
    sodium_memzero(bytes_.data(), bytes_.size());
}

SecretKey SecretKey::generate() {
    detail::start_sodium();
    Wiped<KeyBytes> seed;
    randombytes_buf(seed.value.data(), seed.value.size());
    return SecretKey(seed.value);
}

std::optional<SecretKey> SecretKey::parse(std::string_view text) {
    detail::start_sodium();
    text = detail::trim_secret(text);
    if (!text.starts_with(detail::secret_key_mark)) return std::nullopt;
    Wiped<KeyBytes> seed;
    if (!read_key_digits(text.substr(detail::secret_key_mark.size()), seed.value)) return std::nullopt;
    return SecretKey(seed.value);
}

SecretKey SecretKey::load(const std::string& file) {
    const Wiped<std::string> text{detail::read_secret_file(file, key_file_label, true)};
    if (const std::optional<SecretKey> key = parse(text.value)) return *key;
    throw std::invalid_argument(
        detail::without_secrets(file + " holds no secret key; make one with: sheaf-token new-key FILE"));
}

void SecretKey::save(const std::string& file) const {
    Wiped<KeyBytes> seed;
    crypto_sign_ed25519_sk_to_seed(seed.value.data(), bytes_.data());
    Wiped<std::string> text;
    text.value.reserve(detail::secret_key_mark.size() + 2 * seed.value.size() + 1);  // Growing would leave a copy.
    text.value += detail::secret_key_mark;
    append_key_digits(text.value, seed.value);
    text.value += '\n';
    detail::write_secret_file(file, key_file_label, text.value);
}

PublicKey SecretKey::public_key() const {
    PublicKey key;
    crypto_sign_ed25519_sk_to_pk(key.bytes.data(), bytes_.data());
    return key;
}

}  // namespace sheaf
