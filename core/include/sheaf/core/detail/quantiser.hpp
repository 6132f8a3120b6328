#pragma once

#include <sheaf/core/export.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail {

/// One component of a quantised value, as an unsigned integer: a `Vec3` has three lanes. The wire format uses the same
/// word, since `Component` is taken by the class of that name.
using Lane = std::uint64_t;
inline constexpr std::size_t max_lanes = 8;

/// Turns a value into lanes of fixed widths and back. Lanes are what the server compares and sends.
class SHEAF_CORE_API Quantiser {
public:
    virtual ~Quantiser() = default;

    virtual void quantise(const void* value, Lane* lanes) const = 0;
    /// Must accept any values that fit the widths, since they come from a peer.
    virtual void restore(const Lane* lanes, void* value) const = 0;

    std::vector<unsigned> lane_bits;
    /// Describes the encoding for the schema. Two quantisers that decode the same bits differently must differ in it.
    std::string signature;
};

enum class NumberKind : std::uint8_t { none, boolean, signed_integer, unsigned_integer, real, angle, quaternion };

/// Whether there are values between any two of that kind.
constexpr bool is_continuous(NumberKind kind) {
    return kind >= NumberKind::real;
}

/// A property made of `count` numbers of one kind, and what `describe` said about them.
struct NumberFormat {
    /// One end of a range. It is kept in both forms, since a double cannot hold every 64-bit integer.
    struct Limit {
        double real = 0;
        std::uint64_t integer = 0;  ///< Two's complement if the number is signed.
    };
    struct Range {
        Limit min;
        Limit max;
    };

    NumberKind kind = NumberKind::none;
    std::size_t bytes = 0;
    std::size_t count = 0;
    std::optional<Range> range;
    std::vector<Range> component_ranges;  ///< In place of `range`, one for each number.
    std::optional<double> precision;
    std::optional<unsigned> bits;
};

/// Throws `std::invalid_argument` if the options are invalid or contradict each other.
SHEAF_CORE_API std::shared_ptr<const Quantiser> make_quantiser(const NumberFormat& format);

}  // namespace sheaf::detail
