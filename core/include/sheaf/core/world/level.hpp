#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/world/actor.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf {

/// The contents of a level. `load_level` reads one from a file; code can also fill one in.
struct LevelDescription {
    struct Placement {
        std::string name;
        std::string class_name;
        /// Sets the actor's values. It runs once all the level's actors exist, before any begins play.
        std::function<void(Actor&)> configure{};
    };

    std::string name = "empty";
    /// The level's outer: the module that it came with, or `game`.
    std::string package = "game";
    std::vector<Placement> actors{};
    /// A checksum of the values, which formatting does not affect. A client with a different checksum is refused.
    std::uint64_t checksum = 0;
    /// The file that it was read from, if any, for error messages.
    std::string file{};
};

/// The outer of a world's actors.
class SHEAF_CORE_API Level final : public Object {
    SHEAF_CLASS(Level, Object);

public:
    /// The actor that the file placed under this name, or null.
    Actor* find_placed(std::string_view name) const;
    std::uint64_t checksum() const { return checksum_; }

private:
    friend class World;

    Object* sheaf_context_outer() const override;

    Ref<World> world_;
    std::map<std::string, Ref<Actor>, std::less<>> placed_;
    std::uint64_t checksum_ = 0;
};

}  // namespace sheaf
