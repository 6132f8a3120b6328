#pragma once

#include "save/save_table.hpp"

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/world/level.hpp>

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// Brings saved objects back into play, for saves and for reloads.
///
/// It creates all objects first and sets their values after, so references among them resolve before any init. Their
/// inits then run as usual, and may create once more what they created the first time. While a `Window` is open, such
/// a creation *claims* the restored object instead, so that there are not two.
class Restorer {
public:
    /// Claims last until the outermost window closes, but those inside an object that has yet to begin last until it
    /// has. A null restorer is allowed.
    class Window {
    public:
        explicit Window(Restorer* restorer);
        Window(const Window&) = delete;
        Window& operator=(const Window&) = delete;
        ~Window();

    private:
        Restorer* restorer_;
    };

    /// The next world to open gets this. `levels` are for its added levels, by name; others are loaded by their source.
    struct NextWorld {
        SavedObject world;
        std::map<std::string, LevelDescription> levels{};
    };

    Restorer(Engine& engine, SaveTable& table) : engine_(engine), table_(table) {}

    /// For an object that has just been created. `attach` must make it replicate, and runs before any value is set.
    void restore(Object& object, SavedObject saved, FunctionRef<void()> attach);
    /// The same with the record of its name or class that waits in `holder`. With none it only calls `attach`.
    void restore_if_waiting(Object& object, const Object& holder, FunctionRef<void()> attach);
    /// For the inners of an object that a reload has left in place.
    void restore_inners(Object& outer, std::vector<SavedObject> inners);

    void expect_world(NextWorld next) { next_world_ = std::move(next); }
    [[nodiscard]] bool expects_world() const { return next_world_.has_value(); }
    /// Its main level is built. This adds the others, and makes all replicate.
    void restore_world(World& world);

    /// The restored object that stands for one which the game is about to create, or null.
    Object* claim(const Object& outer, const Class& type, FunctionRef<bool(const Object&)> matches);
    /// Undoes what the claimer's initialiser has written, and destroys the `saved()` objects that it has made again.
    void restore_claimed(Object& object);

private:
    struct Built {
        Object* object = nullptr;
        SavedObject saved;
        bool is_claimed = false;  ///< The game has created it.
        bool is_withheld = false;
    };
    struct Plan {
        std::vector<Built> built;
        std::vector<Object*> doomed;
    };

    void build(Object& object, SavedObject saved, const SaveEntry* outer, Plan& plan);
    void build_inners(Object& outer, std::vector<SavedObject> inners, Plan& plan);
    /// Null if it must wait. `existing` are the inners that the outer has made itself, less those that are matched.
    Object* find_or_create(Object& outer, const SavedObject& saved, std::vector<Object*>& existing);
    Object* create(Object& outer, const Class& type, const SavedObject& saved);
    Object* find_or_build_level(World& world, const SavedObject& saved);
    void complete(Plan& plan);
    void set_values(Built& built);
    void expire_claims();
    void warn_once(const std::string& message);

    Engine& engine_;
    SaveTable& table_;
    std::optional<NextWorld> next_world_;
    std::map<std::string, LevelDescription> known_levels_;
    /// By the serials of the outer and the class.
    std::map<std::pair<std::uint64_t, std::uint64_t>, std::deque<AnchorPtr>> claimable_;
    std::map<std::uint64_t, SavedObject> claimable_values_;  ///< By the object's serial.
    unsigned open_windows_ = 0;
    std::set<std::string> warnings_;
};

}  // namespace sheaf::detail
