#pragma once

#include "oracle/history.hpp"

#include <string>

namespace sim {

/// When a client's actor was read.
enum class Moment : std::uint8_t {
    callback,  ///< While a packet is applied, when subobjects that are on their way out are still there.
    tick_end,
    settled,  ///< All has arrived, so a placed actor in view has all its subobjects.
};

/// The first way in which a client's actor is not one version. Later kinds are nearer misses.
struct Difference {
    enum class Kind : std::uint8_t { value, lacks, surplus, ownership, outer, target, hidden, none };

    Kind kind = Kind::none;
    Id object = 0;
    std::size_t field = 0;
    std::uint64_t held = 0;
    std::uint64_t expected = 0;

    explicit operator bool() const { return kind != Kind::none; }
    std::string text() const;
};

/// Compares `view` with what `client` should have been sent of `version`.
Difference compare(const ActorFacts& view, const Version& version, std::size_t client, Moment moment,
                   const History& history);

/// Such as `#12`, or `placed 3 in level #7` for an object that is known by its place.
std::string name_of(Id object);
/// For an object that needs no GUID: the placed actor with this number, and the default subobject of an actor.
Id placed_id(Id level, unsigned number);
Id default_subobject_id(Id actor);

}  // namespace sim
