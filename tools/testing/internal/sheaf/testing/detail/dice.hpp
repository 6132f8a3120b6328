#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace sheaf::detail::simulation {

/// SplitMix64's finaliser: every bit of the result depends on every bit of `value`, and 0 stays 0.
constexpr std::uint64_t scramble(std::uint64_t value) {
    value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9ULL;
    value = (value ^ (value >> 27U)) * 0x94D049BB133111EBULL;
    return value ^ (value >> 31U);
}

/// Random choices that are the same with any standard library, whose distributions are not.
/// Draw in at most one argument of a call: compilers evaluate arguments in different orders.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : state_(scramble(seed)) {}

    std::uint64_t bits() { return scramble(state_ += 0x9E3779B97F4A7C15ULL); }
    std::size_t below(std::size_t end) { return bits() % end; }
    int between(int least, int most) {
        return least + static_cast<int>(below(static_cast<std::size_t>(most - least) + 1));
    }
    bool one_in(std::size_t odds) { return below(odds) == 0; }
    bool percent(int chance) { return chance > 0 && between(0, 99) < chance; }

    template <class T>
    T among(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }
    /// There must be one.
    template <class T>
    const T& one_of(const std::vector<T>& choices) {
        return choices.at(below(std::max<std::size_t>(choices.size(), 1)));
    }
    /// Null if there is none.
    template <class T>
    T* any_of(const std::vector<T*>& choices) {
        return choices.empty() ? nullptr : choices[below(choices.size())];
    }

private:
    std::uint64_t state_;
};

}  // namespace sheaf::detail::simulation
