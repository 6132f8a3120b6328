#pragma once

#include <sheaf/core/detail/property_traits.hpp>

#include <type_traits>

namespace sheaf {

/// How exactly numbers of type `T` are sent. The options apply to a property or a struct's member that is one such
/// number, and to each of those in an array, a map's values, a `std::vector`, a `std::array` or a `std::optional`.
template <class Builder, class T>
class NumberOptions {
    using NumberKind = detail::NumberKind;
    using NumberFormat = detail::NumberFormat;
    using Scalar = typename detail::NumberTraits<T>::Scalar;
    static constexpr NumberKind number = detail::NumberTraits<T>::kind;

public:
    /// Clients get the value, or each component of a vector, clamped to this. An integer takes only the bits it needs.
    Builder& range(Scalar min, Scalar max) {
        using enum detail::NumberKind;
        static_assert(number == signed_integer || number == unsigned_integer || number == real,
                      "range() is for integers, enums, floats and vectors");
        format().range = NumberFormat::Range{limit(min), limit(max)};
        format().component_ranges.clear();
        return builder();
    }

    /// The same for a vector, with a range of its own for each component: a flat world needs fewer bits of height.
    template <int Length>
    Builder& range(const glm::vec<Length, Scalar>& min, const glm::vec<Length, Scalar>& max) {
        static_assert(std::is_same_v<T, glm::vec<Length, Scalar>>, "these limits are not of the property's type");
        format().component_ranges.clear();
        for (int i = 0; i < Length; ++i) format().component_ranges.push_back({limit(min[i]), limit(max[i])});
        return builder();
    }

    /// Rounds floats to multiples of `step`. Without a range, they are clamped to 32 bits' worth of steps.
    Builder& precision(double step) {
        static_assert(number == NumberKind::real, "precision() is for floats and vectors");
        format().precision = step;
        format().bits.reset();
        return builder();
    }

    /// Quantises each float's range, or each angle's full circle, to this many bits, from 1 to 32. Angles have 16 by
    /// default. Both ends of the range are exact, and so is zero if it is the midpoint. A `Quat` is sent as its three
    /// smallest components, with 4 to 20 bits each and 16 by default.
    Builder& bits(unsigned count) {
        static_assert(detail::is_continuous(number), "bits() is for floats, vectors and rotations");
        format().bits = count;
        format().precision.reset();
        return builder();
    }

private:
    friend Builder;
    NumberOptions() = default;

    Builder& builder() { return static_cast<Builder&>(*this); }
    NumberFormat& format() { return builder().number_format(); }

    static NumberFormat::Limit limit(Scalar value) {
        if constexpr (std::is_floating_point_v<Scalar>)
            return {value, 0};
        else
            return {0, static_cast<std::uint64_t>(value)};
    }
};

}  // namespace sheaf
