#pragma once

#include <sheaf/core/object/class.hpp>

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace sheaf::detail::simulation {

/// Something whose amount a leak would raise.
struct Gauge {
    enum class Kind : std::uint8_t { objects, elements, timers, queue };

    bool is_on_client = false;
    Kind kind = Kind::objects;
    std::string name{};  ///< As `SimulationOptions::may_grow` has it.

    /// As in `the number of Item objects on the server`.
    [[nodiscard]] std::string describe() const;
    auto operator<=>(const Gauge&) const = default;
};

/// Reads every gauge after each round of the same steps, and tells those that only grow.
class Census {
public:
    struct Trend {
        Gauge gauge;
        /// The least reading in each quarter of the rounds. Unlike a mean or a peak, it ignores what comes and goes.
        std::vector<std::size_t> floors;
        std::size_t first = 0;
        std::size_t last = 0;
    };

    void begin_round() { ++rounds_; }
    /// Of several clients, the one with the most counts.
    void count(const Engine& engine);
    void note(const Gauge& gauge, std::size_t amount);

    [[nodiscard]] std::size_t rounds() const { return rounds_; }
    /// Those whose floor has risen from each quarter to the next, the server's first. It takes four rounds.
    [[nodiscard]] std::vector<Trend> rising() const;

private:
    const std::vector<const Property*>& lists_of(const Class& type);

    std::map<Gauge, std::vector<std::size_t>> readings_;
    /// The members that can hold any number of elements. It is valid for one engine and one round.
    std::map<const Class*, std::vector<const Property*>> lists_;
    std::size_t rounds_ = 0;
};

}  // namespace sheaf::detail::simulation
