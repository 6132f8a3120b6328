#pragma once

#include "promises/promise_game.hpp"

#include <random>
#include <string>
#include <vector>

namespace promises {

/// Plays on the server at random: spawns, writes, edits, calls, ownership, relevance, subobjects and travel.
class RandomGame {
public:
    explicit RandomGame(std::uint64_t seed) : random_(seed) {}

    static sheaf::LevelDescription level();
    void play(sheaf::GameInstance& game);

    /// From 0 to `end - 1`, the same on any standard library.
    int below(std::size_t end) { return static_cast<int>(random_() % end); }
    bool one_in(std::size_t odds) { return below(odds) == 0; }

private:
    template <class T>
    T* any_of(const std::vector<T*>& choices) {
        return choices.empty() ? nullptr : choices[static_cast<std::size_t>(below(choices.size()))];
    }
    template <class T>
    void write_to(T& object);

    void change_values(Rover& rover);
    void change_parts(Rover& rover);
    void change_interest(Rover& rover);
    void make_call(Rover& rover);
    sheaf::Object* any_object(const sheaf::World& world);
    sheaf::Vec3 anywhere();
    std::string any_group() { return one_in(2) ? "red" : "blue"; }

    std::mt19937_64 random_;
    int stamp_ = 0;
};

}  // namespace promises
