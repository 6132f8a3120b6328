#pragma once

#include "save/save_table.hpp"

#include <sheaf/core/world/actor.hpp>

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// The objects that stay in play after their player has logged out with their records, such as a body and its items.
/// If someone takes one, its record must leave the save, or there would be two.
class LeftBehind {
public:
    struct Record {
        std::uint64_t id = 0;
        std::string section;
        std::uint64_t actor = 0;  ///< The serial of the actor that it was in.
    };

    /// Call it while the actor and its inners still have their entries.
    void add(const Actor& actor) { add(actor, actor); }
    /// It or an outer has a new outer or owning connection.
    void on_moved(const Object& object);
    void on_ending(const Object& object);
    /// A record that is in play again belongs to the restored object from then on.
    void forget_restored(const SaveTable& table);

    /// The records to erase. The caller removes those that it has seen to.
    std::vector<Record> taken;

private:
    void add(const Object& object, const Actor& actor);

    std::unordered_map<std::uint64_t, Record> records_;  ///< By the object's serial.
};

}  // namespace sheaf::detail
