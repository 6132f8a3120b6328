#pragma once

#include "object/class_registry.hpp"
#include "object/exception_log.hpp"
#include "object/invariant_checker.hpp"
#include "object/lasting_callbacks.hpp"
#include "object/mistake_log.hpp"
#include "object/readiness.hpp"
#include "object/tick_list.hpp"
#include "object/timer_queue.hpp"
#include "property/client_writes.hpp"
#include "save/save_view.hpp"
#include "smoothing/smoother.hpp"
#include "world/group_kinds.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_driver.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/object_events.hpp>
#include <sheaf/core/detail/profiler.hpp>
#include <sheaf/core/detail/requests.hpp>
#include <sheaf/core/detail/tables.hpp>
#include <sheaf/core/world/engine.hpp>

#include <string>
#include <vector>

namespace sheaf::detail {

class EngineObserver;
class Restorer;
class SaveSession;

struct PendingDestroy {
    AnchorPtr object;
    EndPlayReason reason = EndPlayReason::destroyed;
};

struct LoadedModule {
    ModuleDefinition definition;
    std::string default_level;
};

/// A surviving actor that a main level once placed.
struct PlacedSurvivor {
    AnchorPtr actor;
    std::string level_path;
    std::string name;
};

/// An engine's services, which the rest of `core` reaches through `Engine::parts`.
struct EngineParts {
    explicit EngineParts(Engine& engine)
        : log(engine.options().log_name, engine.options().log_sink),
          mistakes(engine),
          invariants(engine),
          classes(engine),
          tables(engine),
          smoother(engine) {}

    Log log;
    ExceptionLog exceptions;
    MistakeLog mistakes;
    InvariantChecker invariants;
    ClassRegistry classes;
    Tables tables;
    GroupKinds group_kinds;
    std::vector<LoadedModule> modules;
    TickList ticks;
    TimerQueue timers;
    LastingCallbacks lasting_callbacks;
    Smoother smoother;
    Readiness readiness;
    Requests requests;
    ClientWrites client_writes;
    Profiler profiler;
    ObjectEvents object_events;
    std::vector<PendingDestroy> pending_destroy;
    std::vector<PlacedSurvivor> placed_survivors;
    std::vector<AnchorPtr> surviving_pawns;  ///< Of each player, the last that they possessed at a travel.
    /// Emitted when a collection has created its subsystems and is about to initialise them.
    Signal<SubsystemCollection&> collection_starting;
    NetDriver* driver = nullptr;
    EngineObserver* observer = nullptr;
    SaveSession* saves = nullptr;
    Restorer* restorer = nullptr;      ///< Set while there is a save, and during a reload.
    Origin origin = Origin::gameplay;  ///< Of what is created now.
    bool is_reloading = false;
    Connection* caller = nullptr;
    Seconds time_origin{0};  ///< See `set_time_origin`.
    std::uint64_t last_serial = 0;
    std::uint64_t move_count = 0;
    bool in_tick = false;
    bool is_shutting_down = false;
    unsigned callback_depth = 0;  ///< How many `CallbackScope`s are open.
};

/// Gives an origin to what is created while it lives.
class OriginScope {
public:
    OriginScope(const Engine& engine, Origin origin) : current_(engine.parts().origin), outer_(current_) {
        if (origin != Origin::init || outer_ != Origin::opening) current_ = origin;
    }
    OriginScope(const OriginScope&) = delete;
    OriginScope& operator=(const OriginScope&) = delete;
    ~OriginScope() { current_ = outer_; }

private:
    Origin& current_;
    Origin outer_;
};

/// For a new inner of a restored object. See `Restorer::restore_if_waiting`.
void restore_if_waiting(Object& object, FunctionRef<void()> attach);

/// See `SaveTracker::on_written`.
void note_saved_write(const Object& object, std::size_t property);

inline NetDriver* driver_of(const Object& object) {
    return object.engine().parts().driver;
}

inline Smoother& smoother_of(const Object& object) {
    return object.engine().parts().smoother;
}

inline std::uint64_t dirty_bit_of(std::size_t property) {
    return std::uint64_t{1} << (property % 64);
}

/// Sets the dirty bit. The first write since the last capture also queues the object with the network driver.
inline void mark_property_dirty(Object& object, std::size_t property) {
    const NetView view(object);
    const bool must_report = view.dirty_bits() == 0 || view.reports_next_write();
    view.mark_dirty(dirty_bit_of(property));
    if (view.is_at_rest()) smoother_of(object).wake(object);
    if (SaveView(object).reports_writes()) note_saved_write(object, property);
    if (!must_report || view.record() == nullptr) return;
    view.on_write_reported();
    driver_of(object)->object_changed(object);
}

/// Sheaf's own classes.
ModuleDefinition core_module();

}  // namespace sheaf::detail
