#pragma once

#include "save/own_pawns.hpp"
#include "save/restorer.hpp"
#include "save/save_tracker.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/saves.hpp>
#include <sheaf/core/world/game_instance.hpp>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sheaf::detail {

/// Opens and closes the save's sections as the game starts, worlds open and close, and players come and go.
class SaveSession final : public Saves {
public:
    SaveSession(Engine& engine, SectionReader read);
    SaveSession(const SaveSession&) = delete;
    SaveSession& operator=(const SaveSession&) = delete;
    ~SaveSession() override;

    Result<void> start_engine();
    Result<LevelDescription> first_level(const LevelDescription& given) override;
    SaveBatch take_changes() override;

    SaveTable table;
    SaveTracker tracker{table};
    Restorer restorer;
    OwnPawns own_pawns;

    /// The game instance has been created. This starts it, with the saved features.
    void start_game(GameInstance& game);

    /// Its main level is built, and nothing replicates yet.
    void on_world_built(World& world);
    /// All in it is still playing, and the survivors have left.
    void on_world_closing(World& world);

    /// Reads the player's section. An error is the reason to refuse them.
    Result<void> prepare_login(const LoginRequest& request);
    void on_logged_in(Connection& connection);
    /// Spawns the `saved_with_player` actors that the game has not.
    void recall_actors(Connection& connection);
    /// `log_out` tells the game. The actors that are still the player's after that stay in their section.
    void log_out(Connection& connection, FunctionRef<void()> log_out);
    /// Its initialiser has run.
    void on_spawned(Actor& actor);
    /// Its owner, groups or relevance have changed, which has given the `reassigned` actors another connection.
    void on_relations_changed(const Actor& actor, std::span<Actor* const> reassigned);
    /// The actor has just got its owning connection.
    void on_owned(Actor& actor);

private:
    /// Brings a section into `closed_`, if the save has it.
    Result<void> load(const std::string& section);
    Result<void> read_header(const SavedObject& header);
    void fail(const std::string& what, const std::string& cause);
    void write_changes(bool polls_fields);
    void write_changes_and_header();
    /// See `LeftBehind`.
    void erase_taken_records();
    /// The records of a player's actors that are not in play. Null if they cannot be read now.
    std::vector<SavedObject>* waiting_in(const std::string& section);
    /// It leaves out those that are being destroyed.
    [[nodiscard]] std::vector<Actor*> saved_actors_of(const Connection& connection) const;
    void mark_fields_dirty(const Object& object);
    /// Moves the actors into their players' records.
    void put_away(const std::vector<Actor*>& actors);
    void open_section(Object& root, const std::string& section);
    void close_section(SaveEntry& root);

    Engine& engine_;
    SectionReader read_;
    /// The roots of the sections that are not in play. They stay until the host has their changes.
    std::map<std::string, SavedObject> closed_;
    std::uint64_t header_id_ = 0;
    std::optional<Seconds> last_logout_time_;
    bool has_failed_ = false;  ///< A section that is in play could not be read, so nothing more is saved.

    std::string level_name_;
    std::string level_file_;
    std::vector<std::string> loaded_features_;
    /// Until the game has started, all that were active. After that, those that could not be activated.
    std::vector<std::string> absent_features_;
};

// These two tell the `SaveTracker`, if the object's engine has a save.
void note_saved_state_change(const Object& object);
void note_saved_move(const Object& object);

/// Open during an object's init or begin of play. If that creates a `saved()` object, this one gets a record too, so
/// that its `is_restored` tells it not to do so again.
class InitScope {
public:
    explicit InitScope(const Object& object);
    InitScope(const InitScope&) = delete;
    InitScope& operator=(const InitScope&) = delete;
    ~InitScope();

private:
    const Object& object_;
    OriginScope origin_;
    SaveSession* saves_;
    std::uint64_t saved_creations_;
};

}  // namespace sheaf::detail
