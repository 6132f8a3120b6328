#include "rig.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <random>

namespace core_tests::quantiser {
using namespace sheaf;
using detail::Lane;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

enum class Gear : std::int8_t { reverse = -1, neutral, first, second };

struct Tens {
    static constexpr const char* name = "tens";
    static constexpr std::array<unsigned, 1> bits{4};
    static std::array<std::uint64_t, 1> quantise(int value) { return {static_cast<std::uint64_t>(value / 10)}; }
    static int restore(const std::array<std::uint64_t, 1>& lanes) { return static_cast<int>(lanes[0]) * 10; }
};

class Gauges : public Object {
    SHEAF_CLASS(Gauges, Object);

    Replicated<int> ranged_, own_;
    Replicated<std::int64_t> wide_;
    Replicated<Gear> gear_;
    Replicated<float> raw_, clamped_, stepped_, unbounded_, spread_, stick_, fine_;
    Replicated<Rotator> turn_;
    Replicated<Vec3> place_;

    static void describe(ClassBuilder<Self>& type) {
        type.property<&Self::ranged_>("ranged").range(-10, 1000);
        type.property<&Self::own_>("own").quantiser(Tens{});
        type.property<&Self::wide_>("wide");
        type.property<&Self::gear_>("gear").range(Gear::reverse, Gear::second);
        type.property<&Self::raw_>("raw");
        type.property<&Self::clamped_>("clamped").range(1, 2);
        type.property<&Self::stepped_>("stepped").range(-5, 5).precision(0.01);
        type.property<&Self::unbounded_>("unbounded").precision(0.01);
        type.property<&Self::spread_>("spread").range(0, 1).bits(8);
        type.property<&Self::stick_>("stick").range(-1, 1).bits(8);
        type.property<&Self::fine_>("fine").range(-3, 1000).bits(32);
        type.property<&Self::turn_>("turn");
        type.property<&Self::place_>("place").range(Vec3(-500, 0, 0), Vec3(500, 2000, 100)).precision(0.01);
    }
};

struct Bench : Rig {
    Bench() : Rig(module_of<Gauges>()) {}

    const detail::Quantiser& of(std::string_view name) const {
        return *engine.class_of<Gauges>().info().find_member(name)->quantiser;
    }
    /// What a client gets for `value`.
    template <class T>
    T sent(std::string_view name, T value) const {
        std::array<Lane, detail::max_lanes> lanes{};
        of(name).quantise(&value, lanes.data());
        const unsigned width = of(name).lane_bits[0];
        if (static_cast<unsigned>(std::bit_width(lanes[0])) > width) FAIL("a lane is wider than " << width);
        of(name).restore(lanes.data(), &value);
        return value;
    }
    template <class T>
    T restored(std::string_view name, Lane lane) const {
        T value{};
        of(name).restore(&lane, &value);
        return value;
    }
};

TEST_CASE("integers and enums take the bits that their range needs, and are clamped to it") {
    const Bench bench;
    CHECK(bench.of("ranged").lane_bits == std::vector{10U});
    CHECK(bench.sent("ranged", -3) == -3);
    CHECK(bench.sent("ranged", -11) == -10);
    CHECK(bench.sent("ranged", 5000) == 1000);
    CHECK(bench.of("gear").lane_bits == std::vector{2U});
    CHECK(bench.sent("gear", Gear::reverse) == Gear::reverse);
    using Limits = std::numeric_limits<std::int64_t>;
    for (const std::int64_t value : {Limits::min(), Limits::max() - 1}) CHECK(bench.sent("wide", value) == value);
}

TEST_CASE("floats round to their precision or their bits") {
    const Bench bench;
    CHECK(bench.of("stepped").lane_bits == std::vector{10U});
    CHECK(bench.sent("stepped", 0.354F) == 0.35F);
    CHECK(bench.sent("stepped", -0.356F) == -0.36F);
    CHECK(bench.sent("raw", 0.1234567F) == 0.1234567F);
    CHECK_THAT(bench.sent("spread", 0.3F), WithinAbs(0.3, 0.51 / 255));
    CHECK(bench.sent("spread", 1.0F) == 1);
    CHECK(bench.of("stick").lane_bits == std::vector{8U});
    for (const float exact : {-1.0F, 0.0F, 1.0F}) CHECK(bench.sent("stick", exact) == exact);
}

TEST_CASE("within a range NaN counts as zero and an infinity as that end, and a plain float keeps both") {
    const Bench bench;
    CHECK(bench.sent("stepped", not_a_number) == 0);
    CHECK(bench.sent("stepped", infinity) == 5);
    CHECK(bench.sent("clamped", not_a_number) == 1);
    CHECK(bench.sent("clamped", -infinity) == 1);
    CHECK(std::isfinite(bench.sent("unbounded", infinity)));
    CHECK(std::isnan(bench.sent("raw", not_a_number)));
    CHECK(bench.sent("raw", -infinity) == -infinity);
}

TEST_CASE("angles arrive within one turn") {
    const Bench bench;
    CHECK(bench.sent("turn", Rotator{-90, 450, 359.9999F}) == Rotator{270, 90, 0});
    CHECK(bench.sent("turn", Rotator{not_a_number, infinity, 180}) == Rotator{0, 0, 180});
}

TEST_CASE("sending what a client got changes it no further") {
    const Bench bench;
    const std::string name = GENERATE("raw", "clamped", "stepped", "unbounded", "spread", "stick", "fine");
    std::mt19937 random(7);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
    for (int i = 0; i < 2000; ++i) {
        const auto noise = static_cast<std::uint32_t>(random());
        const float value = i % 2 == 0 ? std::bit_cast<float>(noise) : static_cast<float>(noise) / 1e9F - 2;
        const float once = bench.sent(name, value);
        CAPTURE(name, value);
        REQUIRE(std::bit_cast<std::uint32_t>(bench.sent(name, once)) == std::bit_cast<std::uint32_t>(once));
    }
}

TEST_CASE("any lane from a peer restores to a value within the range") {
    const Bench bench;
    CHECK(bench.restored<int>("ranged", 1023) == 1000);
    CHECK(bench.restored<float>("stepped", 1023) == 5);
    CHECK(bench.restored<float>("stick", 255) == 1);
    CHECK(bench.restored<float>("clamped", 0xffffffff) == 1);
}

TEST_CASE("a user's quantiser is kept within its lanes") {
    const Bench bench;
    CHECK(bench.sent("own", 47) == 40);
    CHECK(bench.sent("own", 900) == 150);
}

TEST_CASE_METHOD(Bench, "Each component of a vector may have its own range") {
    CHECK(of("place").lane_bits == std::vector<unsigned>{17, 18, 14});
    std::array<Lane, detail::max_lanes> lanes{};
    Vec3 place(-700, 1234.567F, 700);
    of("place").quantise(&place, lanes.data());
    of("place").restore(lanes.data(), &place);
    CHECK(place == Vec3(-500, 1234.57F, 100));
}

}  // namespace core_tests::quantiser
