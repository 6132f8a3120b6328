#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/object/object.hpp>

#include <string_view>

namespace sheaf::detail {

/// Moves objects through their `LifeStage`s and keeps the object graph. Calling a step a second time does nothing.
///
/// Destruction is deferred. `mark_pending_destroy` only queues an object, and `free_pending_destroy` frees the queue at
/// a safe point, when no callback is on the stack. So a callback may destroy any object, even the one that it runs on,
/// and every raw pointer up the stack stays valid. All inside an object that is pending destroy is so too.
class SHEAF_CORE_API Lifecycle {
public:
    static LifeStage stage(const Object& object) { return object.sheaf_state_.stage; }
    /// The order of creation within the engine. Unlike an address, it is never reused.
    static std::uint64_t serial(const Object& object) { return object.sheaf_state_.serial; }
    /// Whether its outer's `inners` skips it.
    static bool is_unlisted(const Object& object) { return object.sheaf_state_.unlisted; }

    /// Incremented before a subsystem's `on_init` and after its `on_uninit`, so it is odd while the subsystem is
    /// initialised. A timer or subscription made meanwhile stores it, and expires when it changes.
    static std::uint32_t init_generation(const Object& object) { return object.sheaf_state_.init_generation; }
    static void advance_init_generation(Object& subsystem) { ++subsystem.sheaf_state_.init_generation; }

    // The list of an object's direct inners, oldest first. Each gives null at the end.
    static Object* first_inner(const Object& outer) { return outer.sheaf_state_.first_inner; }
    static Object* last_inner(const Object& outer) { return outer.sheaf_state_.last_inner; }
    static Object* next_sibling(const Object& inner) { return inner.sheaf_state_.next; }
    static Object* previous_sibling(const Object& inner) { return inner.sheaf_state_.previous; }

    /// The anchor that references to the object share. It is created on first use.
    static AnchorPtr anchor(const Object& object);

    /// Constructs an object and its default subobjects, and runs no callback but `on_construct`.
    /// Throws `std::invalid_argument` if the class cannot live in `outer`.
    static Object& create(const Class& type, Object& outer, std::string_view stable_name = {});
    static Object& create_default(const Class& type);
    /// As `create`, for a client's copy of a server's object.
    static Object& create_proxy(const Class& type, Object& outer);
    /// As `create`, for an actor that a client expects the server to spawn. It is a proxy that does not replicate.
    static Object& create_stand_in(const Class& type, Object& outer);
    /// Makes that a client's copy. The inners that it has made and that the server will send are destroyed.
    static void adopt_stand_in(Object& actor);
    /// Ends it as a copy that is no longer relevant.
    static void discard_stand_in(Object& actor);
    /// Inserts an object that was constructed directly into the graph. Only a package has no outer.
    static void attach(Object& object, const Class& type, Object* outer, std::string_view stable_name);
    /// Fails, with the reason, if the class cannot live in `outer`.
    static Result<void> check_outer(const Class& type, const Object& outer);

    /// Creates an object for gameplay, replicates it, runs `initialise` and starts it. If `initialise` throws, the
    /// object is destroyed. An init that runs again gets back what it made before: see `Restorer::claim`.
    static Object& spawn(const Class& type, Object& outer, const Actor* owner, FunctionRef<void(Object&)> initialise);

    /// Whether an instance of the class inside `outer` would replicate.
    static bool can_replicate(const Class& type, const Object& outer);
    /// Marks the object and its inners as replicated, as far as their classes and outers allow.
    static void replicate(Object& object);
    static void stop_replicating(Object& object);

    /// Runs a proxy's `on_created_from_replication`.
    static void announce(Object& object);
    /// Begins play for the object and then for its inners. Does nothing until its outer has started.
    static void start(Object& object);
    static void start_inners(const Object& outer);
    /// Initialises the owner's subsystem collection, unless it has none or drives it manually.
    static void init_collection(Object& owner);

    /// Fails, with the reason, if the object cannot become an inner of `outer`. It does not look at the subsystems
    /// there.
    static Result<void> check_move(const Object& object, const Object& outer);
    /// Gives the object a new outer, and a subsystem that outer's collection. It runs no callback.
    static void move(Object& object, Object& outer);
    /// Emits the signals for a move, and starts the object if only its new outer has started.
    static void announce_move(Object& object, Object& previous_outer);
    /// Emits `inner_removed` ahead of a move whose previous outer will be gone by the time that it is announced.
    static void announce_leaving(Object& object);
    /// Makes a placed actor a spawned one. If it replicates, clients destroy it and get it anew.
    static void unplace(Object& actor);
    [[nodiscard]] static GraphSignals& graph_signals(const Object& object);

    /// Queues the object for `free_pending_destroy`, with none of `Object::destroy`'s checks.
    static void mark_pending_destroy(Object& object, EndPlayReason reason);
    /// Ends play for the object and its inners. It must be pending destroy.
    static void stop(Object& object, EndPlayReason reason);
    /// Queues and stops a proxy, and runs `on_destroyed_from_replication` for each replicated object in it.
    static void destroy_from_replication(Object& object, EndPlayReason reason);
    /// Stops, releases and frees the queued objects. No callback may be on the stack.
    static void free_pending_destroy(Engine& engine);
    /// Stops and releases the engine, frees its inners and takes it out of the graph. Its owner frees it.
    static void shut_down(Engine& engine);
    /// Frees a package. No instance of its classes may be left outside it.
    static void free_package(Object& package);

private:
    static Object& construct(const Class& type, Object& outer, std::string_view stable_name, bool is_default,
                             bool proxy);
    static void mark_subtree(Object& object);
    static void tell_destroyed_from_replication(Object& object);
    static void release(Object& object);
    static void free(Object& object);
    static void detach(Object& object);
    static void link(Object& object, Object& outer);

    static void emit(const Object& source, Signal<Object&> GraphSignals::* signal, Object& argument);
};

/// Visits `outer`'s direct inners, oldest first, including those that the visitor adds.
template <class Visitor>
void for_each_inner(const Object& outer, const Visitor& visitor) {
    for (Object* inner = Lifecycle::first_inner(outer); inner != nullptr; inner = Lifecycle::next_sibling(*inner))
        visitor(*inner);
}

template <class Visitor>
void for_each_inner_reversed(const Object& outer, const Visitor& visitor) {
    for (Object* inner = Lifecycle::last_inner(outer); inner != nullptr; inner = Lifecycle::previous_sibling(*inner))
        visitor(*inner);
}

/// The oldest direct inner that matches, or null.
template <class Predicate>
Object* find_inner_if(const Object& outer, const Predicate& matches) {
    Object* inner = Lifecycle::first_inner(outer);
    while (inner != nullptr && !matches(*inner)) inner = Lifecycle::next_sibling(*inner);
    return inner;
}

/// Whether both sides have the object without its being sent: it and all its outers have stable names.
SHEAF_CORE_API bool is_static(const Object& object);

/// Whether only the engine may create and destroy instances of the class.
bool is_engine_managed(const Class& type);

/// The object directly inside `outer` that has this stable name, or null. A level or a world is never found this way:
/// each visit has the same names, so those two are known by their GUIDs alone.
SHEAF_CORE_API Object* find_by_stable_name(const Object& outer, std::string_view name);

}  // namespace sheaf::detail
