#pragma once

#include <sheaf/core/object/object.hpp>

#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// The objects whose `on_ready` callbacks have yet to run. While there is none, or nothing happens, it costs nothing.
///
/// A condition may read anything, so any event may make it true. One in its own actor has it checked at the next `run`.
/// Any other starts a sweep of all, which takes several runs if there are many, so that a tick's cost stays bounded.
class Readiness {
public:
    [[nodiscard]] bool has_waiting() const { return !waiting_.empty(); }

    /// The object has begun.
    void add(Object& object);
    /// The object ends.
    void remove(const Object& object);
    /// Changes the object's place in the graph by calling `relink`.
    void move(Object& object, FunctionRef<void()> relink);

    void note_change(const Object& object) {
        if (has_waiting()) wake(object, true);
    }
    void note_write(const Object& object, std::size_t property);

    void run();

private:
    /// The serials of the object's actor, or of what else it lives in, and of the object.
    using Key = std::pair<std::uint64_t, std::uint64_t>;

    struct Waiting {
        Object* object = nullptr;
        std::vector<std::size_t> hooks;
    };

    static Key key_of(const Object& object);
    void wake(const Object& object, bool concerns_others);
    [[nodiscard]] std::set<Key> take_due();
    /// Returns whether a callback ran.
    bool check(const Key& key);

    std::map<Key, Waiting> waiting_;
    std::set<std::uint64_t> woken_actors_;
    Key last_swept_;
    std::size_t left_to_sweep_ = 0;
};

}  // namespace sheaf::detail
