#include "secure/signing.hpp"

#include <sodium.h>

#include <stdexcept>

namespace sheaf::detail {

struct KeyAccess {
    static const std::uint8_t* bytes(const SecretKey& key) { return key.bytes_.data(); }
};

namespace {

static_assert(signature_bytes == crypto_sign_BYTES);

std::vector<std::uint8_t> with_purpose(std::string_view purpose, std::span<const std::uint8_t> bytes) {
    std::vector<std::uint8_t> whole;
    append_all(whole, purpose);
    append_all(whole, bytes);
    return whole;
}

}  // namespace

void start_sodium() {
    if (sodium_init() < 0) throw std::runtime_error("libsodium did not start");
}

KeySignature sign_for(std::string_view purpose, std::span<const std::uint8_t> bytes, const SecretKey& key) {
    const std::vector<std::uint8_t> whole = with_purpose(purpose, bytes);
    KeySignature signature{};
    crypto_sign_detached(signature.data(), nullptr, whole.data(), whole.size(), KeyAccess::bytes(key));
    return signature;
}

bool is_signed_for(std::string_view purpose, std::span<const std::uint8_t> bytes,
                   std::span<const std::uint8_t, signature_bytes> signature, const PublicKey& key) {
    start_sodium();
    const std::vector<std::uint8_t> whole = with_purpose(purpose, bytes);
    return crypto_sign_verify_detached(signature.data(), whole.data(), whole.size(), key.bytes.data()) == 0;
}

}  // namespace sheaf::detail
