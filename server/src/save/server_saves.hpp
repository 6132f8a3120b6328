#pragma once

#include "save/store_thread.hpp"

#include <sheaf/core/world/engine.hpp>
#include <sheaf/server/server_options.hpp>

namespace sheaf::detail {

/// The store that the options ask for, or null. Throws `std::invalid_argument` for a file that is refused.
std::shared_ptr<SaveStore> open_store(const ServerOptions& options);

/// Connects a server's engine to its store: it loads, decides when to save, and logs how that went.
class ServerSaves {
public:
    /// Starts an engine that is `Unstarted`. This and `first_level` throw `std::invalid_argument` for a bad save.
    ServerSaves(std::shared_ptr<SaveStore> store, Engine& engine, const ServerOptions& options);

    /// The level in which the save was made, or `given` for a new save.
    LevelDescription first_level(const LevelDescription& given);
    /// Starts to read the state of a player who will soon log in.
    void expect_player(std::string_view identity, std::string_view player_name);

    /// Call it after each tick's commit. It starts an autosave if one is due.
    void on_tick();
    /// Takes the changes and hands them over, without waiting for the store.
    Result<void> begin_save();
    /// Also waits until they are stored.
    Result<void> save();
    /// The last save, which logs no warning.
    Result<void> save_at_end();
    /// For a game that has failed: stores the saves that were taken before, and no later change.
    void abandon();

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] ServerStats::Saves figures() const { return thread_.status().figures; }

private:
    [[noreturn]] void refuse(const std::string& cause) const;
    [[nodiscard]] Error cannot_write(const std::string& cause) const;
    /// Logs a failure once, and again only after its cause has changed.
    void report(const Result<void>& written);

    Engine& engine_;
    std::string name_;
    StoreThread thread_;
    std::unique_ptr<Saves> saves_;
    double ticks_per_autosave_ = 0;
    std::uint64_t ticks_since_save_ = 0;
    Result<void> reported_;
};

}  // namespace sheaf::detail
