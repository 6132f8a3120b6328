#include "base/raise.hpp"
#include "property/smallest_three.hpp"

#include <sheaf/core/detail/function_ref.hpp>

#include <sheaf/core/detail/quantiser.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

namespace sheaf::detail {
namespace {

/// Quantises each scalar of a value by a rule of its own. A rule has `bits`, `signature`, `quantise` and `restore`.
template <class Number, class Rule>
class EachNumber final : public Quantiser {
public:
    /// `make_rule` is given the format with each component's range in turn.
    EachNumber(const NumberFormat& format, FunctionRef<Rule(const NumberFormat&)> make_rule) {
        const bool has_own_ranges = !format.component_ranges.empty();
        NumberFormat component = format;
        for (std::size_t i = 0; i < format.count; ++i) {
            if (has_own_ranges) component.range = format.component_ranges[i];
            const Rule& rule = rules_.emplace_back(make_rule(component));
            lane_bits.push_back(rule.bits());
            if (i == 0 || has_own_ranges) signature += (i == 0 ? "" : ", ") + rule.signature();
        }
        if (format.count > 1 && !has_own_ranges) signature = fmt::format("{} x {}", format.count, signature);
    }

    void quantise(const void* value, Lane* lanes) const override {
        const auto* from = static_cast<const std::byte*>(value);
        for (const Rule& rule : rules_) {
            Number number{};
            std::memcpy(&number, std::exchange(from, from + sizeof number), sizeof number);
            *lanes++ = rule.quantise(number);
        }
    }
    void restore(const Lane* lanes, void* value) const override {
        auto* to = static_cast<std::byte*>(value);
        for (const Rule& rule : rules_) {
            const auto number = static_cast<Number>(rule.restore(*lanes++));
            std::memcpy(std::exchange(to, to + sizeof number), &number, sizeof number);
        }
    }

private:
    std::vector<Rule> rules_;
};

template <class Number, class MakeRule>
std::shared_ptr<const Quantiser> quantiser_for(const NumberFormat& format, const MakeRule& make_rule) {
    return std::make_shared<EachNumber<Number, decltype(make_rule(format))>>(format, make_rule);
}

/// What `std::round` gives for a number of at most 2^52, without a call into the maths library.
std::int64_t nearest_integer(double number) {
    constexpr double just_under_a_half = 0.49999999999999994;
    return static_cast<std::int64_t>(number + std::copysign(just_under_a_half, number));
}

unsigned bits_for(Lane highest) {
    return std::max(1U, static_cast<unsigned>(std::bit_width(highest)));
}

/// Encodes an integer as its offset from the minimum. `Wide` is the 64-bit type of the same signedness.
template <class Wide>
struct IntegerRule {
    Wide min;
    Wide max;

    Lane span() const { return static_cast<Lane>(max) - static_cast<Lane>(min); }
    unsigned bits() const { return bits_for(span()); }
    std::string signature() const { return fmt::format("integer {} to {}", min, max); }
    Lane quantise(Wide value) const { return static_cast<Lane>(std::clamp(value, min, max)) - static_cast<Lane>(min); }
    Wide restore(Lane lane) const { return static_cast<Wide>(static_cast<Lane>(min) + std::min(lane, span())); }
};

struct BooleanRule {
    static unsigned bits() { return 1; }
    static std::string signature() { return "bool"; }
    static Lane quantise(bool value) { return value ? 1 : 0; }
    static bool restore(Lane lane) { return lane != 0; }
};

/// Clamps to the range, and treats NaN as zero.
double confine(double value, double min, double max) {
    return std::clamp(std::isnan(value) ? 0.0 : value, min, max);
}

/// Encodes a float as its raw bits. All NaNs get one bit pattern, so that NaN does not look changed on each write.
template <class Real>
struct RawRule {
    using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
    std::optional<NumberFormat::Range> range;

    static unsigned bits() { return sizeof(Real) * 8; }
    std::string signature() const {
        if (!range) return fmt::format("float{}", bits());
        return fmt::format("float{} {} to {}", bits(), range->min.real, range->max.real);
    }
    Real tidy(Real value) const {
        if (range) return static_cast<Real>(confine(value, range->min.real, range->max.real));
        return std::isnan(value) ? std::numeric_limits<Real>::quiet_NaN() : value;
    }
    Lane quantise(Real value) const { return std::bit_cast<Bits>(tidy(value)); }
    Real restore(Lane lane) const { return tidy(std::bit_cast<Real>(static_cast<Bits>(lane))); }
};

/// Encodes a float as a whole number of steps from `origin`, between `first` and `last`.
struct StepRule {
    double min;
    double max;
    double origin;
    double steps_per_unit;
    double first = std::round((min - origin) * steps_per_unit);
    double last = std::round((max - origin) * steps_per_unit);

    unsigned bits() const { return bits_for(static_cast<Lane>(last - first)); }
    std::string signature() const { return fmt::format("float {} to {} in steps of {}", min, max, 1 / steps_per_unit); }
    Lane quantise(double value) const {
        return static_cast<Lane>(nearest_integer((confine(value, min, max) - origin) * steps_per_unit) -
                                 static_cast<std::int64_t>(first));
    }
    double restore(Lane lane) const {
        return std::clamp(origin + (first + static_cast<double>(lane)) / steps_per_unit, min, max);
    }
};

struct AngleRule {
    unsigned width;
    double steps = std::ldexp(1.0, static_cast<int>(width));

    unsigned bits() const { return width; }
    std::string signature() const { return fmt::format("angle in {} bits", width); }
    Lane quantise(double degrees) const {
        if (!std::isfinite(degrees)) return 0;
        const double turns = degrees / 360;
        return static_cast<Lane>(std::round((turns - std::floor(turns)) * steps)) & ((Lane{1} << width) - 1);
    }
    float restore(Lane lane) const {
        const auto degrees = static_cast<float>(static_cast<double>(lane) * 360 / steps);
        return degrees < 360 ? degrees : 0;
    }
};

template <class Integer>
std::shared_ptr<const Quantiser> integer_quantiser(const NumberFormat& format) {
    using Wide = std::conditional_t<std::is_signed_v<Integer>, std::int64_t, std::uint64_t>;
    IntegerRule<Wide> rule{std::numeric_limits<Integer>::min(), std::numeric_limits<Integer>::max()};
    if (format.range)
        rule = {static_cast<Wide>(format.range->min.integer), static_cast<Wide>(format.range->max.integer)};
    if (rule.min > rule.max) raise("its range, {} to {}, is empty", rule.min, rule.max);
    return quantiser_for<Integer>(format, [&](const NumberFormat& /*component*/) { return rule; });
}

template <class Int8, class Int16, class Int32, class Int64>
std::shared_ptr<const Quantiser> sized_integer_quantiser(const NumberFormat& format) {
    if (format.bytes == 1) return integer_quantiser<Int8>(format);
    if (format.bytes == 2) return integer_quantiser<Int16>(format);
    return format.bytes == 4 ? integer_quantiser<Int32>(format) : integer_quantiser<Int64>(format);
}

StepRule step_rule(const NumberFormat& format) {
    if (!format.precision) {
        if (!format.range || !format.bits) raise("bits() needs a range to spread them over");
        const double min = format.range->min.real;
        const double max = format.range->max.real;
        const double steps = std::ldexp(1.0, static_cast<int>(*format.bits)) - 1;
        // Use an even number of steps for a symmetric range, so that zero is exact. That leaves one code unused.
        if (min == -max && steps > 1) return {min, max, 0, (steps - 1) / (max - min)};
        return {min, max, min, steps / (max - min)};
    }
    const double step = *format.precision;
    if (!std::isnormal(step) || step < 0) raise("its precision must be positive, but is {}", step);
    // Dividing by a whole number gives the decimals that people expect: 35 / 100, not 35 * 0.01.
    double steps_per_unit = 1 / step;
    if (std::abs(steps_per_unit - std::round(steps_per_unit)) < steps_per_unit * 1e-6) {
        steps_per_unit = std::round(steps_per_unit);
    }
    const double reach = std::numeric_limits<std::int32_t>::max() / steps_per_unit;
    if (!format.range) return {-reach, reach, 0, steps_per_unit};
    return {format.range->min.real, format.range->max.real, 0, steps_per_unit};
}

void check_real_range(const std::optional<NumberFormat::Range>& range) {
    if (range && (!std::isfinite(range->max.real - range->min.real) || range->min.real >= range->max.real))
        raise("its range, {} to {}, is empty or not finite", range->min.real, range->max.real);
}

template <class Real>
std::shared_ptr<const Quantiser> real_quantiser(const NumberFormat& format) {
    if (!format.precision && !format.bits) {
        return quantiser_for<Real>(format, [](const NumberFormat& component) {
            check_real_range(component.range);
            return RawRule<Real>{component.range};
        });
    }
    return quantiser_for<Real>(format, [](const NumberFormat& component) {
        check_real_range(component.range);
        const StepRule rule = step_rule(component);
        if (std::max(std::abs(rule.first), std::abs(rule.last)) > 0x1p52)
            raise("its precision is too fine for its range");
        return rule;
    });
}

}  // namespace

std::shared_ptr<const Quantiser> make_quantiser(const NumberFormat& format) {
    if (format.bits && (*format.bits < 1 || *format.bits > 32)) raise("bits() takes 1 to 32, not {}", *format.bits);

    switch (format.kind) {
        case NumberKind::boolean:
            return quantiser_for<bool>(format, [](const NumberFormat& /*component*/) { return BooleanRule{}; });
        case NumberKind::signed_integer:
            return sized_integer_quantiser<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(format);
        case NumberKind::unsigned_integer:
            return sized_integer_quantiser<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(format);
        case NumberKind::real:
            return format.bytes == 4 ? real_quantiser<float>(format) : real_quantiser<double>(format);
        case NumberKind::angle:
            return quantiser_for<float>(
                format, [](const NumberFormat& component) { return AngleRule{component.bits.value_or(16)}; });
        case NumberKind::quaternion: return std::make_shared<SmallestThree>(format.bits.value_or(16));
        case NumberKind::none: break;
    }
    raise("it is not a number");
}

}  // namespace sheaf::detail
