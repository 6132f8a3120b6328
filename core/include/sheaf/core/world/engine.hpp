#pragma once

#include <sheaf/core/base/key_values.hpp>
#include <sheaf/core/base/log.hpp>
#include <sheaf/core/content/table.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/object/class.hpp>
#include <sheaf/core/object/module.hpp>
#include <sheaf/core/smoothing/smoothing.hpp>
#include <sheaf/core/subsystem/collection_owner.hpp>
#include <sheaf/core/subsystem/lifetimes.hpp>
#include <sheaf/core/world/level.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf {

namespace detail {
struct EngineParts;
struct GameAccess;
}  // namespace detail

/// The options of an `Engine`. Set members by name, since later versions add more.
struct EngineOptions {
    NetMode net_mode = NetMode::standalone;
    /// Loaded in this order.
    std::vector<ModuleDefinition> modules{};
    /// Folders with levels and features, searched before the modules' own.
    std::vector<std::string> content_dirs{};
    /// For the game's own random numbers.
    std::uint64_t seed = 0;
    /// Whether editor subsystems exist.
    bool is_editor = false;
    std::string log_name = "sheaf";
    /// Empty means standard error.
    LogSink log_sink{};
    /// For `Engine::setting`.
    KeyValues settings{};
    /// Makes each warning about a gameplay mistake an error: a module's load throws, and a running engine fails.
    bool strict = false;
    /// Levels made in code. `load_level` finds them by name, before any file.
    std::vector<LevelDescription> levels{};
};

/// The owner of editor subsystems.
class SHEAF_CORE_API Editor final : public Object, public CollectionOwner<EditorSubsystem> {
    SHEAF_CLASS(Editor, Object);
};

/// One side of a match: its modules, classes and objects. Engines share nothing, so a process may hold many;
/// each must stay on one thread at a time. `Server` and `Client` each own one.
class SHEAF_CORE_API Engine final : public Object, public CollectionOwner<EngineSubsystem> {
    SHEAF_CLASS(Engine, Object);

public:
    /// Loads the modules, and throws as `load_module` does.
    explicit Engine(EngineOptions options);
    /// For Sheaf's own use: it has its modules, and no subsystem until `GameAccess::start`.
    struct Unstarted {};
    Engine(EngineOptions options, Unstarted tag);
    ~Engine() override;

    /// After a module's classes and engine subsystems exist.
    Signal<Package&> module_loaded;
    /// Before a module's classes are removed.
    Signal<Package&> module_unloading;

    const EngineOptions& options() const { return options_; }
    NetMode net_mode() const { return options_.net_mode; }

    /// Does nothing if it is loaded already. Throws `std::invalid_argument`, naming the class and the field, for a
    /// mistake in a description; then nothing of the module stays.
    Package& load_module(const ModuleDefinition& definition);
    /// Removes its engine and editor subsystems, then its classes. Call it between ticks. Throws `std::logic_error`,
    /// naming what is in the way, while any other instance or subclass of its classes exists.
    void unload_module(std::string_view name);
    /// The loaded modules, oldest first, without Sheaf's own.
    std::vector<ModuleDefinition> modules() const;
    /// Empty if no module names one.
    std::string default_level() const;

    /// Null if no loaded module has it.
    const Class* find_class(std::string_view name) const;
    /// Throws `std::invalid_argument` if no loaded module has it.
    template <class T>
    const Class& class_of() const {
        return class_for(detail::key_of<T>());
    }
    /// `base` and every class derived from it, in order of registration.
    std::vector<const Class*> derived_classes(const Class& base) const;

    /// Null if there is none of that name.
    Package* find_package(std::string_view name) const;
    std::vector<Package*> packages() const;
    /// The object with that path, or null.
    Object* find_object(std::string_view path) const;

    /// A table that a loaded module lists. Throws `std::invalid_argument` if there is none of that name and struct.
    template <class T>
    [[nodiscard]] Table<T> table(std::string_view name) const {
        return Table<T>(detail::table_named(*this, name, typeid(T)));
    }

    /// A value from `EngineOptions::settings`, which `--set` fills. Each side has its own.
    [[nodiscard]] std::optional<std::string> setting(std::string_view key) const;

    /// True while a reload ends the objects and makes them again. A handler of `world_closing` or `world_opened` asks
    /// it to tell that from a travel.
    [[nodiscard]] bool is_reloading() const;

    /// Logs the reason, and ends the match as a failure once the running tick is over. On a client it ends only that
    /// client's part. Only the first reason is kept.
    void fail(std::string_view reason);
    /// Empty until `fail` is called.
    [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }

    /// Null unless `is_editor`.
    Editor* editor() const { return editor_.get(); }
    /// Null until `start_game` or `open_level`.
    GameInstance* game() const;
    /// Creates the game instance if there is none.
    GameInstance& start_game();
    /// Starts the game and replaces its world at once. Inside a tick or any callback it throws `std::logic_error`, as
    /// `tick` and `unload_module` do; gameplay uses `GameInstance::travel`.
    World& open_level(const LevelDescription& level);

    /// Advances game time: timers, then input steps, then ticks in order of creation, then destruction, then travel.
    void tick(Seconds delta);
    /// The sum of the deltas passed to `tick`. Travel does not reset it, and it goes on from a loaded save.
    Seconds time() const { return time_; }
    /// The authority's `time`. On a client it is an estimate, which advances smoothly despite network jitter.
    Seconds server_time() const;
    /// It lives as long as the engine.
    Smoothing& smoothing() const;

    /// How many exceptions gameplay callbacks have thrown. An exception aborts only the callback that threw it.
    std::uint64_t exception_count() const;

    detail::EngineParts& parts() const { return *parts_; }

private:
    friend struct detail::GameAccess;

    void start();
    void shut_down();
    std::vector<SubsystemCollection*> dynamic_collections();

    EngineOptions options_;
    std::unique_ptr<detail::EngineParts> parts_;
    Ref<Editor> editor_;
    Ref<GameInstance> game_;
    Seconds time_{0};
    std::optional<std::string> failure_;
    bool is_loading_first_modules_ = true;
};

}  // namespace sheaf
