#include "round_trip.hpp"

#include <sheaf/core/detail/quantiser.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace codecs {

template <class Number>
Number through(const Quantiser& quantiser, Number value) {
    Lane lane = 0;
    quantiser.quantise(&value, &lane);
    expect(lane == low_bits(lane, quantiser.lane_bits.at(0)));
    quantiser.restore(&lane, &value);
    return value;
}

/// What a peer may send.
template <class Number>
Number from_any_lane(const Quantiser& quantiser) {
    const Lane lane = any_natural(quantiser.lane_bits.at(0));
    Number value{};
    quantiser.restore(&lane, &value);
    return value;
}

template <class Integer>
void integers_are_clamped() {
    const auto any = [] { return static_cast<Integer>(any_integer()); };
    const auto limit = [](Integer value) { return NumberFormat::Limit{.integer = static_cast<std::uint64_t>(value)}; };
    NumberFormat format{std::is_signed_v<Integer> ? NumberKind::signed_integer : NumberKind::unsigned_integer,
                        sizeof(Integer), 1};
    const Integer value = any();
    expect(through(*make_quantiser(format), value) == value);

    const auto [min, max] = std::minmax({any(), any()});
    format.range = {limit(min), limit(max)};
    const auto quantiser = make_quantiser(format);
    expect(through(*quantiser, value) == std::clamp(value, min, max));
    const auto received = from_any_lane<Integer>(*quantiser);
    expect(min <= received && received <= max);
}

TEST_CASE("An integer arrives exactly, or clamped to its range") {
    check_always(integers_are_clamped<std::int8_t>);
    check_always(integers_are_clamped<std::uint16_t>);
    check_always(integers_are_clamped<std::int32_t>);
    check_always(integers_are_clamped<std::int64_t>);
    check_always(integers_are_clamped<std::uint64_t>);
}

TEST_CASE("A float with no options arrives exactly") {
    check_always([] {
        const double value = any_real();
        const double arrived = through(*make_quantiser({NumberKind::real, sizeof value, 1}), value);
        expect(std::isnan(value) ? std::isnan(arrived) : arrived == value);
    });
}

TEST_CASE("A float with a range arrives within it and within half a step, and then stays as it is") {
    check_always([] {
        const double width = 1 + static_cast<double>(any_natural(20)) / 8;
        const double min = either() ? -width / 2 : static_cast<double>(any_integer(20)) / 8;
        const double max = min + width;
        NumberFormat format{NumberKind::real, sizeof(double), 1, NumberFormat::Range{{min}, {max}}};
        if (either()) {
            format.precision = static_cast<double>(1 + any_natural(10)) / 1000;
        } else {
            format.bits = static_cast<unsigned>(2 + below(23));
        }
        const double step = format.precision.value_or(width / (std::exp2(format.bits.value_or(2)) - 2));
        const auto quantiser = make_quantiser(format);

        const double value = either() ? any_real() : min + width * static_cast<double>(below(1001)) / 1000;
        const double arrived = through(*quantiser, value);
        expect(std::abs(arrived - std::clamp(std::isnan(value) ? 0 : value, min, max)) <= step * 0.501);
        expect(through(*quantiser, arrived) == arrived);
        for (const double each : {arrived, from_any_lane<double>(*quantiser)}) expect(min <= each && each <= max);
    });
}

TEST_CASE("An angle arrives within half a step of its direction") {
    check_always([] {
        const auto bits = static_cast<unsigned>(1 + below(32));
        const auto quantiser = make_quantiser({.kind = NumberKind::angle, .bytes = 4, .count = 1, .bits = bits});
        const auto degrees = static_cast<float>(any_integer(28)) / 1000;
        const float arrived = through(*quantiser, degrees);
        constexpr double rounding = 360 * std::numeric_limits<float>::epsilon();
        expect(std::abs(std::remainder(double{arrived} - degrees, 360)) <= 180 / std::exp2(bits) + rounding);
        for (const float each : {arrived, from_any_lane<float>(*quantiser)}) expect(each >= 0 && each < 360);
    });
}

}  // namespace codecs
