#pragma once

#include <sheaf/net/link_spec.hpp>

#include <array>
#include <cstdint>
#include <string_view>

namespace sheaf::bench {

inline constexpr int ticks_per_second = 30;
inline constexpr int centimetres_per_metre = 100;
inline constexpr int small_field_metres = 1000;
inline constexpr int field_metres = 2000;
inline constexpr int wide_field_metres = 4000;
inline constexpr int height_metres = 100;
inline constexpr int sight_metres = 150;
/// The distance up to which an actor that is already relevant stays relevant.
inline constexpr double farthest_metres = sight_metres * 1.1;

struct Scene {
    std::string_view name;
    std::uint32_t actors = 0;
    std::uint32_t clients = 0;
    /// The number of distinct actors that move in each tick. If it is zero, the clients' joining is measured instead.
    std::uint32_t changes = 0;
    /// Whether a client sees only what is near its avatar. Then the same actors move in every tick, avatars first.
    bool has_avatars = false;
    int side_metres = field_metres;
    /// Whether the clients' round trips are spread evenly from 20 to 200 ms, with 2% loss in each direction.
    bool has_mixed_links = false;
    /// Whether the same actors move in every tick even without avatars.
    bool keeps_movers = false;
    /// Whether the actors are soldiers, with Managers, projectiles, multicasts and input. It needs avatars.
    bool has_managers = false;
    /// One client in so many is a whole `Client`. The rest only decrypt and ack. Above 1, it needs avatars.
    std::uint32_t clients_per_full_client = 1;

    bool is_join() const { return changes == 0; }
    bool has_regular_movers() const { return has_avatars || keeps_movers; }
    /// The actor that makes the `rank`th move of a tick, where the movers are regular. They lie spread among the rest.
    std::uint32_t regular_mover(std::uint32_t rank) const { return rank * (actors / changes); }
    std::uint32_t avatar_of(std::uint32_t client) const { return regular_mover(client); }
    bool is_avatar(std::uint32_t actor) const { return actor % regular_mover(1) == 0 && actor < avatar_of(clients); }
    bool is_full_client(std::uint32_t client) const { return client % clients_per_full_client == 0; }
    std::uint32_t full_clients() const { return (clients - 1) / clients_per_full_client + 1; }
    /// For each direction.
    LinkSpec link_of(std::uint32_t client) const;
    /// About how many actors one client holds.
    double actors_in_view() const;
    /// Throws `std::invalid_argument` if the numbers do not fit together.
    void validate() const;
};

inline constexpr std::array<Scene, 6> scenes{{
    {"broadcast", 2'000, 32, 200},
    {"idle", 50'000, 32, 50},
    {"royale", 50'000, 100, 2'000, true},
    {.name = "massive",
     .actors = 200'000,
     .clients = 1'000,
     .changes = 8'000,
     .has_avatars = true,
     .side_metres = wide_field_metres,
     .clients_per_full_client = 25},
    {"join", 10'000, 1, 0},
    {.name = "managers",
     .actors = 5'000,
     .clients = 100,
     .changes = 1'000,
     .has_avatars = true,
     .side_metres = small_field_metres,
     .has_mixed_links = true,
     .has_managers = true},
}};

/// Throws `std::invalid_argument` if there is none.
Scene scene_named(std::string_view name);

}  // namespace sheaf::bench
