#pragma once

#include <sheaf/core/object/object.hpp>

#include <string_view>
#include <vector>

namespace sheaf::detail {

/// The steps of an object's life, in order: create, replicate, start, stop, free. Each is safe to repeat.
class Lifecycle {
public:
    /// Constructs an object and its default subobjects, and runs no callback but `on_construct`.
    /// Throws `std::invalid_argument` if the class cannot live in `outer`.
    static Object& create(const Class& type, Object& outer, std::string_view stable_name = {});
    static Object& create_default(const Class& type);
    /// As `create`, for a client's copy of what the server has.
    static Object& create_proxy(const Class& type, Object& outer);
    /// Links an object that was constructed by hand into the graph.
    static void attach(Object& object, const Class& type, Object* outer, std::string_view stable_name);
    /// Why the class cannot live in `outer`, or empty if it can.
    static std::string why_not_within(const Class& type, const Object& outer);

    /// Takes a new object through replication, `initialise` and start. It is doomed if `initialise` throws.
    static void launch(Object& object, FunctionRef<void()> initialise);

    /// Whether an instance of the class inside `outer` would replicate.
    static bool can_replicate(const Class& type, const Object& outer);
    /// Marks the object and its inners as replicated, as far as their classes and outers allow.
    static void replicate(Object& object);
    static void stop_replicating(Object& object);

    /// Runs `on_created_from_replication` if that is still owed.
    static void announce(Object& object);
    /// Begins play or the like, outers first. Does nothing until the outer has started.
    static void start(Object& object);
    /// Initialises the collection that `owner` has, if any, unless it is driven by hand.
    static void init_collection(Object& owner);
    /// Ends play or the like, for all inside it too.
    static void stop(Object& object, EndPlayReason reason);

    /// Queues the object for `free_pending_destroy`, with none of `Object::destroy`'s checks.
    static void mark_pending_destroy(Object& object, EndPlayReason reason);
    /// Ends a client's copy now, with `on_destroyed_from_replication` for all that replicates in it, and dooms it.
    static void destroy_from_replication(Object& object, EndPlayReason reason);
    /// The safe point. No gameplay callback may be on the stack.
    static void free_pending_destroy(Engine& engine);
    /// Ends an object that is not on the heap: frees all inside it, and unlinks it.
    static void dismantle(Object& object);
    /// Frees a package that has no instances left outside it.
    static void free_package(Object& package);

private:
    static Object& construct(const Class& type, Object& outer, std::string_view stable_name, bool is_default,
                             bool proxy);
    static void tell_destroyed_from_replication(Object& object);
    static void release(Object& object);
    static void free(Object& object);
    static void unlink(Object& object);
    static void mark_destroying(Object& object);
};

/// Visits `outer`'s direct inners, oldest first, including those that the visitor adds.
template <class Visitor>
void for_each_inner(const Object& outer, const Visitor& visitor) {
    for (Object* inner = state_of(outer).first_inner; inner != nullptr; inner = state_of(*inner).next) visitor(*inner);
}

template <class Visitor>
void for_each_inner_reversed(const Object& outer, const Visitor& visitor) {
    for (Object* inner = state_of(outer).last_inner; inner != nullptr; inner = state_of(*inner).previous) {
        visitor(*inner);
    }
}

/// The oldest direct inner that matches, or null.
template <class Predicate>
Object* find_inner_if(const Object& outer, const Predicate& matches) {
    Object* inner = state_of(outer).first_inner;
    while (inner != nullptr && !matches(*inner)) inner = state_of(*inner).next;
    return inner;
}

/// Whether both sides have the object without its being sent: it and all its outers have stable names.
bool is_static(const Object& object);

}  // namespace sheaf::detail
