#pragma once

#include "trace/object_description.hpp"

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/object/signal.hpp>

#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// Finds the objects that need a new `object` record: on an authority among all that gameplay made, on a proxy among
/// the actors that it spawned. After the first update it looks only at those for which `ObjectEvents` were emitted.
class ObjectWatch {
public:
    using Report = FunctionRef<void(const SharedDescription&, ObjectNews)>;

    explicit ObjectWatch(const Engine& engine);
    ObjectWatch(const ObjectWatch&) = delete;
    ObjectWatch& operator=(const ObjectWatch&) = delete;

    /// Reports outers before their inners, and what is gone last.
    void update(Report report);

private:
    struct Entry {
        SharedDescription description;
        /// The serial of its outer, and the version of its record. Together they show any move of the object itself.
        std::pair<std::uint64_t, std::uint64_t> place;
    };

    void note_changed(const Object& object);
    void note_gone(std::uint64_t serial);
    /// Whether a trace describes the object.
    [[nodiscard]] bool is_described(const Object& object, bool is_outer_described) const;
    [[nodiscard]] bool is_described(const Object* object) const;
    void visit(const Object& object, bool is_outer_described, bool has_outer_moved, Report report);
    /// Returns whether it has moved.
    bool compare(const Object& object, bool has_outer_moved, Report report);

    const Engine& engine_;
    bool is_client_;
    bool has_seen_all_ = false;
    std::unordered_map<std::uint64_t, Entry> entries_;  ///< These two by the object's serial.
    std::map<std::uint64_t, const Object*> changed_;
    std::vector<SharedDescription> gone_;
    ScopedSubscription changes_;
    ScopedSubscription releases_;
};

}  // namespace sheaf::detail
