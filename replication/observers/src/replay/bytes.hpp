#pragma once

#include <sheaf/core/base/net_guid.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// A replay's primitives. They share nothing with the wire's, which any release may change.
namespace sheaf::detail::replay {

class ByteWriter {
public:
    /// Also takes an enumeration or a bool.
    template <class Small>
    void byte(Small value) {
        bytes_.push_back(static_cast<char>(value));
    }
    void fixed(std::uint64_t value, std::size_t width) {
        for (std::size_t i = 0; i < width; ++i) byte(value >> (8 * i));
    }
    void natural(std::uint64_t value) {
        for (; value >= 0x80; value >>= 7U) byte(value | 0x80U);
        byte(value);
    }
    void integer(std::int64_t value) {
        natural((static_cast<std::uint64_t>(value) << 1U) ^ (value < 0 ? ~std::uint64_t{0} : 0));
    }
    void guid(NetGuid value) { natural(value.value); }
    void text(std::string_view value) {
        natural(value.size());
        append(value);
    }
    void append(std::string_view bytes) { bytes_ += bytes; }

    std::string_view view() const { return bytes_; }
    void clear() { bytes_.clear(); }

private:
    std::string bytes_;
};

/// Its input is untrusted: once it has failed, every read gives zero or empty.
class ByteReader {
public:
    explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

    std::string_view take(std::uint64_t count) {
        if (count > rest_.size()) fail();
        const std::string_view taken = rest_.substr(0, static_cast<std::size_t>(count));
        rest_.remove_prefix(taken.size());
        return taken;
    }
    std::uint64_t fixed(std::size_t width) {
        std::uint64_t value = 0;
        unsigned shift = 0;
        for (const char each : take(width)) {
            value |= std::uint64_t{static_cast<std::uint8_t>(each)} << shift;
            shift += 8;
        }
        return value;
    }
    /// An enumeration or a bool, which may be no more than `last`.
    template <class Small>
    Small choice(Small last) {
        const std::uint64_t value = fixed(1);
        if (value > static_cast<std::uint64_t>(last)) fail();
        return static_cast<Small>(failed_ ? 0 : value);
    }
    std::uint64_t natural() {
        std::uint64_t value = 0;
        for (unsigned shift = 0; shift < 64; shift += 7) {
            const std::uint64_t next = fixed(1);
            value |= (next & 0x7fU) << shift;
            if (next < 0x80) return failed_ ? 0 : value;
        }
        fail();
        return 0;
    }
    std::int64_t integer() {
        const std::uint64_t value = natural();
        return static_cast<std::int64_t>((value >> 1U) ^ (0 - (value & 1U)));
    }
    NetGuid guid() { return {natural()}; }
    std::string_view text() { return take(natural()); }
    /// A count of things that take a byte or more each.
    std::size_t count() {
        const std::uint64_t value = natural();
        if (value > rest_.size()) fail();
        return failed_ ? 0 : static_cast<std::size_t>(value);
    }

    bool at_end() const { return rest_.empty(); }
    bool failed() const { return failed_; }
    void fail() {
        failed_ = true;
        rest_ = {};
    }

private:
    std::string_view rest_;
    bool failed_ = false;
};

}  // namespace sheaf::detail::replay
