#pragma once

#include <sheaf/net/detail/bit_words.hpp>
#include <sheaf/net/export.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace sheaf::detail {

/// A run of bits that it does not own. Bit n is `data[n / 8] >> (n % 8) & 1`.
struct BitView {
    const std::uint8_t* data = nullptr;
    std::size_t offset = 0;  ///< The first bit.
    std::size_t size = 0;    ///< In bits.

    [[nodiscard]] bool empty() const { return size == 0; }

    /// `bits` bits from bit `start` of this view, within which they must lie.
    [[nodiscard]] BitView slice(std::size_t start, std::size_t bits) const {
        return {.data = data, .offset = offset + start, .size = bits};
    }

    /// `bits` (0 to 64) bits from bit `start` of this view, within which they must lie.
    [[nodiscard]] std::uint64_t load(std::size_t start, unsigned bits) const {
        return load_bits(data, offset + start, bits, offset + size);
    }

    /// Compares the bits themselves, whatever their offsets.
    friend bool operator==(const BitView& a, const BitView& b) {
        if (a.size != b.size) return false;
        std::size_t done = 0;
        for (; a.size - done > 64; done += 64) {
            if (a.load(done, 64) != b.load(done, 64)) return false;
        }
        const auto rest = static_cast<unsigned>(a.size - done);
        return a.load(done, rest) == b.load(done, rest);
    }
};

/// Owns a run of bits. Up to `inline_bits` need no allocation, and the capacity never shrinks.
class SHEAF_NET_API BitString {
public:
    static constexpr std::size_t inline_bits = 192;

    BitString() = default;
    explicit BitString(BitView bits) { assign(bits); }
    BitString(const BitString& other) : BitString(other.view()) {}
    BitString(BitString&& other) noexcept { swap(other); }
    BitString& operator=(const BitString& other);
    BitString& operator=(BitString&& other) noexcept;
    ~BitString() {
        if (on_heap()) delete[] storage_.heap;
    }

    /// Copies `bits`, which may be part of this string. Throws std::length_error from 2^32 bits.
    void assign(BitView bits);
    void clear() { size_ = 0; }

    /// Valid until this string is changed or moved.
    [[nodiscard]] BitView view() const {
        return {.data = on_heap() ? storage_.heap : storage_.local.data(), .offset = 0, .size = size_};
    }
    /// In bits.
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }

    friend bool operator==(const BitString& a, const BitString& b) { return a.view() == b.view(); }
    friend bool operator==(const BitString& a, const BitView& b) { return a.view() == b; }

private:
    union Storage {
        std::array<std::uint8_t, inline_bits / 8> local;
        std::uint8_t* heap;
    };

    [[nodiscard]] bool on_heap() const { return capacity_bytes_ > inline_bits / 8; }
    void swap(BitString& other) noexcept;

    Storage storage_{};
    std::uint32_t size_ = 0;
    std::uint32_t capacity_bytes_ = inline_bits / 8;  // Always whole words.
};

}  // namespace sheaf::detail
