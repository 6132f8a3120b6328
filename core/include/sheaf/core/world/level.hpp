#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/world/actor.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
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

/// How many levels may be added to one world. It also bounds what a server or a replay can make a client build.
inline constexpr std::size_t max_added_levels = 4096;

/// The options of `World::add_level`. Set members by name, since later versions add more.
struct LevelOptions {
    /// Only the players in this group load the level and see its actors. Empty means all.
    std::string group{};
    /// Its name in paths, unique in the world. Empty means the file's, with `_2` and so on for further copies.
    std::string name{};
};

namespace detail {
struct LevelAccess;
}

/// The outer of actors. A world has its main level, and any that `World::add_level` has added.
class SHEAF_CORE_API Level final : public Object {
    SHEAF_CLASS(Level, Object);

public:
    /// The actor that the file placed under this name, or null.
    Actor* find_placed(std::string_view name) const;
    std::uint64_t checksum() const { return checksum_; }

    /// The name of its file or description. Copies of one level share it.
    const std::string& source_name() const { return source_.name; }
    /// False for the world's main level.
    bool is_added() const { return is_added_; }
    /// As in `LevelOptions`. Only the authority knows it.
    const std::string& group() const { return group_; }

    /// As `World::spawn`, in this level.
    template <class T>
    T& spawn(Actor* owner = nullptr, const std::function<void(T&)>& initialise = {}) {
        static_assert(std::is_base_of_v<Actor, T>, "spawn<T>() takes an actor class");
        return static_cast<T&>(spawn(class_for(detail::key_of<T>()), owner, as_initialiser<Actor>(initialise)));
    }
    template <class T>
    T& spawn(const std::function<void(T&)>& initialise) {
        return spawn<T>(nullptr, initialise);
    }
    Actor& spawn(const Class& type, Actor* owner = nullptr, const std::function<void(Actor&)>& initialise = {});

private:
    friend struct detail::LevelAccess;

    Object* sheaf_context_outer() const override;

    Ref<World> world_;
    std::map<std::string, Ref<Actor>, std::less<>> placed_;
    std::uint64_t checksum_ = 0;
    /// It lacks its actors if they can be found again by its name or its file.
    LevelDescription source_;
    std::string group_;
    bool is_added_ = false;
    bool is_leaving_ = false;
};

}  // namespace sheaf
