#pragma once

#include <sheaf/serialize.hpp>

#include <array>
#include <cmath>
#include <cstdint>

namespace sheaf::bench {

/// A struct of six numbers. The floats are multiples of 0.1 from 0 to 20, and the integers are from 0 to 200.
struct Stats {
    static constexpr std::uint32_t member_count = 6;
    static constexpr std::uint32_t most_steps = 200;

    float speed = 0;
    float jump = 0;
    float armour = 0;
    float regeneration = 0;
    std::int32_t level = 0;
    std::int32_t kills = 0;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(speed), CEREAL_NVP(jump), CEREAL_NVP(armour), CEREAL_NVP(regeneration), CEREAL_NVP(level),
                CEREAL_NVP(kills));
    }

    /// Each member in whole steps, which is how the scripts and the checks count.
    std::array<std::int32_t, member_count> steps() const {
        const auto tenths = [](float value) { return static_cast<std::int32_t>(std::lrint(value * 10)); };
        return {tenths(speed), tenths(jump), tenths(armour), tenths(regeneration), level, kills};
    }

    void set(std::uint32_t member, std::int32_t count) {
        const float tenths = static_cast<float>(count) / 10;
        switch (member) {
            case 0: speed = tenths; break;
            case 1: jump = tenths; break;
            case 2: armour = tenths; break;
            case 3: regeneration = tenths; break;
            case 4: level = count; break;
            default: kills = count;
        }
    }
};

/// Gives the members of a property of that type their ranges.
void describe_stats(auto property) {
    property.template member<&Stats::speed>().range(0, 20).precision(0.1);
    property.template member<&Stats::jump>().range(0, 20).precision(0.1);
    property.template member<&Stats::armour>().range(0, 20).precision(0.1);
    property.template member<&Stats::regeneration>().range(0, 20).precision(0.1);
    property.template member<&Stats::level>().range(0, 200);
    property.template member<&Stats::kills>().range(0, 200);
}

}  // namespace sheaf::bench
