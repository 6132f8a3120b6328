#pragma once

#include <sheaf/net/export.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace sheaf::detail {

/// The key and the nonce counter with which one game packet is to be encrypted. The counter is fixed when the packet
/// is queued, so the result is the same whenever, and on whichever thread, the seal is applied.
class SHEAF_NET_API PacketSeal {
public:
    using Key = std::array<std::uint8_t, 32>;

    /// A sealed packet is the low bytes of the counter, the ciphertext, and the tag.
    static constexpr std::size_t counter_bytes = 2;
    static constexpr std::size_t overhead = counter_bytes + 16;

    PacketSeal(const Key& key, std::uint64_t counter) : key_(key), counter_(counter) {}
    PacketSeal(const PacketSeal&) = default;
    PacketSeal& operator=(const PacketSeal&) = default;
    /// Wipes the key.
    ~PacketSeal();

    /// Copies `plain` to where `apply` expects it in `packet`, which must be `overhead` bytes longer.
    static void place(std::span<const std::uint8_t> plain, std::span<std::uint8_t> packet);
    /// Encrypts in place. Applying one seal to two different packets would reuse its nonce, and break the cipher.
    void apply(std::span<std::uint8_t> packet) const;

private:
    Key key_;
    std::uint64_t counter_;
};

}  // namespace sheaf::detail
