#pragma once

#include <sheaf/net/export.hpp>
#include <sheaf/net/keys.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace sheaf::detail {

inline constexpr std::size_t signature_bytes = 64;
using KeySignature = std::array<std::uint8_t, signature_bytes>;

/// Call it before any other use of libsodium. Throws std::runtime_error if the system has no random numbers.
void start_sodium();

/// Signs `purpose` followed by `bytes`, so that a signature made for one purpose serves no other.
[[nodiscard]] SHEAF_NET_API KeySignature sign_for(std::string_view purpose, std::span<const std::uint8_t> bytes,
                                                  const SecretKey& key);
[[nodiscard]] bool is_signed_for(std::string_view purpose, std::span<const std::uint8_t> bytes,
                                 std::span<const std::uint8_t, signature_bytes> signature, const PublicKey& key);

/// Least significant byte first.
inline void store_number(std::span<std::uint8_t> bytes, std::uint64_t number) {
    for (std::size_t index = 0; index < bytes.size(); ++index) {
        bytes[index] = static_cast<std::uint8_t>(number >> (8 * index));
    }
}

[[nodiscard]] inline std::uint64_t load_number(std::span<const std::uint8_t> bytes) {
    std::uint64_t number = 0;
    for (std::size_t index = 0; index < bytes.size(); ++index) number |= std::uint64_t{bytes[index]} << (8 * index);
    return number;
}

inline void append_number(std::vector<std::uint8_t>& bytes, std::uint64_t number, std::size_t size) {
    bytes.resize(bytes.size() + size);
    store_number(std::span(bytes).last(size), number);
}

inline void append_all(std::vector<std::uint8_t>& bytes, const auto& more) {
    for (const auto byte : more) bytes.push_back(static_cast<std::uint8_t>(byte));
}

}  // namespace sheaf::detail
