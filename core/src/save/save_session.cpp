#include "save/save_session.hpp"

#include "content/file_node.hpp"
#include "feature/feature_set.hpp"
#include "save/object_values.hpp"
#include "save/save_rules.hpp"
#include "save/saved_reader.hpp"
#include "save/saved_writer.hpp"
#include "save/snapshot.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/content/level_file.hpp>
#include <sheaf/core/detail/level_access.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/feature/feature_manager.hpp>
#include <sheaf/core/gameplay/pawn.hpp>
#include <sheaf/core/world/connection.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace sheaf::detail {
namespace {

constexpr const char* game_section = "game";
constexpr std::string_view header_class = ".header";

std::string section_of_world(const std::string& level_name) {
    return "world/" + level_name;
}

std::string section_of(const Connection& connection) {
    return section_of_player(connection.identity(), connection.player_name());
}

std::uint64_t highest_id(const SavedObject& saved) {
    std::uint64_t highest = std::max(saved.id, saved.order);
    for (const SavedObject& inner : saved.inners) highest = std::max(highest, highest_id(inner));
    return highest;
}

constexpr std::uint64_t max_saved_id = std::uint64_t{1} << 62U;

}  // namespace

std::string section_of_player(std::string_view identity, std::string_view player_name) {
    return identity.empty() ? "name/" + std::string(player_name) : "identity/" + std::string(identity);
}

Result<std::unique_ptr<Saves>> start_with_saves(Engine& engine, SectionReader read) {
    auto session = std::make_unique<SaveSession>(engine, std::move(read));
    if (const Result<void> started = session->start_engine(); !started) return Error{started.error()};
    return std::unique_ptr<Saves>(std::move(session));
}

SaveSession::SaveSession(Engine& engine, SectionReader read)
    : restorer(engine, table), engine_(engine), read_(std::move(read)) {
    engine.parts().saves = this;
    engine.parts().restorer = &restorer;
}

SaveSession::~SaveSession() {
    engine_.parts().saves = nullptr;
    engine_.parts().restorer = nullptr;
}

Result<void> SaveSession::load(const std::string& section) {
    if (closed_.contains(section)) return {};
    Result<std::vector<StoredRecord>> records = read_(section);
    if (!records) return Error{records.error()};
    if (records->empty()) return {};
    Result<std::vector<SavedObject>> roots = read_section(std::move(*records));
    if (!roots) return Error{roots.error()};
    const Error damaged{fmt::format("its section {} is damaged", excerpt(section))};
    const auto header = std::ranges::find(*roots, header_class, &SavedObject::class_name);
    if ((header != roots->end()) != (section == game_section)) return damaged;
    if (header != roots->end()) {
        if (Result<void> valid = read_header(*header); !valid) return valid;
        roots->erase(header);
    }
    if (roots->size() != 1 || roots->front().is_destroyed || highest_id(roots->front()) >= max_saved_id) return damaged;
    table.reserve_ids(highest_id(roots->front()) + 1);
    closed_[section] = std::move(roots->front());
    return {};
}

void SaveSession::fail(const std::string& what, const std::string& cause) {
    has_failed_ = true;
    engine_.fail(fmt::format("cannot load {} from the save: {}", what, cause));
}

Result<void> SaveSession::read_header(const SavedObject& header) {
    using Names = std::vector<std::string>;
    SavedValue values = decode_values(header.values);
    const auto format = take_item<std::uint32_t>(values, "format", engine_);
    if (format > save_format)
        return Error{fmt::format("it has format {}, which is newer than the format {} that this version reads",
                                 format.value_or(0), save_format)};
    const auto next_id = take_item<std::uint64_t>(values, "next_id", engine_);
    const double time = take_item<double>(values, "time", engine_).value_or(-1);
    if (!format || !next_id || std::max(*next_id, header.id) >= max_saved_id || !(time >= 0 && time < 1e12))
        return Error{"its header is damaged"};
    header_id_ = header.id;
    table.reserve_ids(std::max(*next_id, header.id + 1));
    GameAccess::set_time(engine_, Seconds(time));
    set_time_origin(engine_, Seconds(time));
    level_name_ = take_item<std::string>(values, "level", engine_).value_or("");
    level_file_ = take_item<std::string>(values, "level_file", engine_).value_or("");
    loaded_features_ = take_item<Names>(values, "loaded_features", engine_).value_or(Names());
    absent_features_ = take_item<Names>(values, "active_features", engine_).value_or(Names());
    return {};
}

void SaveSession::write_changes(bool polls_fields) {
    for (const Actor* actor : own_pawns.take_changed()) tracker.on_moved(*actor);
    tracker.write_changes(polls_fields);
}

std::vector<SavedObject>* SaveSession::waiting_in(const std::string& section) {
    for (const Connection* connection : engine_.game()->connections()) {
        SaveEntry* root = SaveView(*connection).entry();
        if (root != nullptr && root->is_root && *root->section == section) return &root->waiting;
    }
    return load(section) && closed_.contains(section) ? &closed_.at(section).inners : nullptr;
}

void SaveSession::erase_taken_records() {
    std::erase_if(tracker.left_behind.taken, [&](const LeftBehind::Record& taken) {
        std::vector<SavedObject>* waiting = waiting_in(taken.section);
        if (waiting != nullptr) tracker.erase_waiting(*waiting, taken.id);
        return waiting != nullptr;
    });
}

void SaveSession::write_changes_and_header() {
    const GameInstance* game = engine_.game();
    if (const World* world = game != nullptr ? game->current_world() : nullptr) {
        level_name_ = world->level().name();
        level_file_ = LevelAccess::source(world->level()).file;
        tracker.on_state_changed(*world);
    }
    std::vector<std::string> active = absent_features_;
    if (const FeatureManager* manager = game != nullptr ? game->subsystem<FeatureManager>() : nullptr) {
        loaded_features_ = FeatureAccess::features(*manager).loaded_names();
        for (std::string& name : FeatureAccess::features(*manager).wanted_names()) {
            std::erase(absent_features_, name);
            if (std::ranges::count(active, name) == 0) active.push_back(std::move(name));
        }
    }
    if (!SaveView(engine_).entry()->is_stored) tracker.on_state_changed(engine_);
    write_changes(true);

    std::string bytes;
    write_record_head(bytes, {.class_name = header_class});
    const auto no_id = [](const AnchorPtr& /*target*/) { return std::uint64_t{0}; };
    SavedWriter out(bytes, no_id);
    out.open(Group::record);
    out.put("format", save_format);
    out.put("next_id", table.next_id());
    out.put("time", engine_.time().count());
    out.put("level", level_name_);
    out.put("level_file", level_file_);
    out.put("loaded_features", loaded_features_);
    out.put("active_features", active);
    out.close();
    tracker.write_record(header_id_, game_section, bytes);
}

SaveBatch SaveSession::take_changes() {
    require_safe_point(engine_, "save");
    Lifecycle::free_pending_destroy(engine_);
    if (has_failed_) return {};
    write_changes_and_header();
    erase_taken_records();
    resolve_waiting_references(table);
    SaveBatch batch = tracker.take_batch();
    for (const auto& [section, root] : std::exchange(closed_, {})) batch.closed_sections.push_back(section);
    return batch;
}

void SaveSession::open_section(Object& root, const std::string& section) {
    tracker.make_root(root, section);
    if (auto saved = closed_.extract(section)) restorer.restore(root, std::move(saved.mapped()), [] {});
}

void SaveSession::close_section(SaveEntry& root) {
    const std::string section = *root.section;
    if (root.is_stored)
        closed_[section] = take_saved_state(root, table);
    else
        table.forget(root);
}

Result<void> SaveSession::start_engine() {
    if (Result<void> loaded = load(game_section); !loaded) return loaded;
    if (header_id_ == 0) header_id_ = table.take_id();
    const Restorer::Window window(&restorer);
    open_section(engine_, game_section);
    GameAccess::start(engine_);
    return {};
}

void SaveSession::start_game(GameInstance& game) {
    const Restorer::Window window(&restorer);
    // The features' modules come first, since they may have the classes of saved objects.
    auto& features = *game.add_subsystem<FeatureManager>();
    for (const std::string& name : loaded_features_) {
        if (const Result<void> loaded = features.load(name); !loaded && std::ranges::count(absent_features_, name) == 0)
            engine_.log().warn(loaded.error());
    }
    restorer.restore_if_waiting(game, engine_, [] {});
    Lifecycle::start(game);
    std::erase_if(absent_features_, [&](const std::string& name) {
        const Result<void> activated = features.activate(name);
        if (!activated) engine_.log().warn(activated.error() + "; it stays in the save");
        return static_cast<bool>(activated);
    });
}

Result<LevelDescription> SaveSession::first_level(const LevelDescription& given) {
    const bool is_given = level_name_.empty() || level_name_ == given.name;
    Result<LevelDescription> level = is_given ? given : load_level_by_name(engine_, level_name_);
    if (!level && !level_file_.empty()) level = load_level(engine_, level_file_);
    if (!level) return Error{fmt::format("it was made in the level {}, but {}", excerpt(level_name_), level.error())};
    if (const Result<void> loaded = load(section_of_world(level->name)); !loaded) return Error{loaded.error()};
    return level;
}

void SaveSession::on_world_built(World& world) {
    const std::string section = section_of_world(world.level().name());
    if (const Result<void> loaded = restorer.expects_world() ? Result<void>() : load(section); !loaded)
        return fail("the level " + world.level().name(), loaded.error());
    tracker.make_root(world, section);
    if (auto saved = closed_.extract(section)) restorer.expect_world({std::move(saved.mapped())});
}

std::vector<Actor*> SaveSession::saved_actors_of(const Connection& connection) const {
    std::vector<Actor*> actors = GameAccess::actors_owned_by(connection);
    std::ranges::copy(own_pawns.parked_by(connection), std::back_inserter(actors));
    std::erase_if(actors, [&](const Actor* each) { return each->is_destroying() || keeper_of(*each) != &connection; });
    return actors;
}

void SaveSession::mark_fields_dirty(const Object& object) {
    if (object.type().info().has_saved_fields) tracker.on_state_changed(object);
    for_each_inner(object, [this](const Object& inner) { mark_fields_dirty(inner); });
}

void SaveSession::put_away(const std::vector<Actor*>& actors) {
    for (const Actor* actor : actors) {
        SaveEntry* entry = SaveView(*actor).entry();
        const Connection* connection = keeper_of(*actor);
        if (entry == nullptr || !entry->is_stored || connection == nullptr) continue;
        // `on_owned` knows by this anchor that the actor has been put away.
        const AnchorPtr anchor = AnchorPtr::of(actor);
        std::vector<SavedObject>& waiting = SaveView(*connection).entry()->waiting;
        SavedObject saved = take_saved_state(*entry, table);
        waiting.insert(std::ranges::upper_bound(waiting, saved.order, {}, &SavedObject::order), std::move(saved));
    }
}

void SaveSession::on_world_closing(World& world) {
    // What a handler of the closing has destroyed must not come back.
    Lifecycle::free_pending_destroy(engine_);
    std::vector<Actor*> leaving;
    for (const Connection* connection : engine_.game()->connections()) {
        std::ranges::copy_if(saved_actors_of(*connection), std::back_inserter(leaving),
                             [](const Actor* each) { return LevelAccess::is_listed(*cast<Level>(each->outer())); });
    }
    tracker.on_state_changed(world);
    write_changes(true);
    put_away(leaving);
    if (SaveEntry* root = SaveView(world).entry(); root != nullptr && root->is_root) close_section(*root);
    tracker.compact_batch();
}

Result<void> SaveSession::prepare_login(const LoginRequest& request) {
    const std::string section = section_of_player(request.identity, request.player_name);
    // Two players with one record would each get a copy of all in it.
    if (std::ranges::count(engine_.game()->connections(), section,
                           [](const Connection* each) { return section_of(*each); }) > 0)
        return Error{"a player with the same identity is in the match already"};
    const Result<void> loaded = load(section);
    if (loaded) return {};
    engine_.log().error(fmt::format("cannot load {} from the save: {}", request.player_name, loaded.error()));
    return Error{"the server cannot read this player's saved state"};
}

void SaveSession::on_logged_in(Connection& connection) {
    if (const Result<void> loaded = load(section_of(connection)); !loaded)
        return fail(connection.player_name(), loaded.error());
    open_section(connection, section_of(connection));
    erase_taken_records();
    Lifecycle::start_inners(connection);
}

void SaveSession::recall_actors(Connection& connection) {
    const SaveEntry* entry = SaveView(connection).entry();
    World* world = engine_.game()->current_world();
    if (entry == nullptr || world == nullptr || connection.is_destroying()) return;
    const auto class_of = [&](const SavedObject& saved) { return find_saved_class(engine_, saved.class_name); };
    std::vector<const Class*> classes;
    for (const SavedObject& each : entry->waiting) {
        const Class* type = class_of(each);
        // The game mode decides when a player has its kinds of actor.
        if (type != nullptr && type->derives_from<Actor>() && type->info().is_saved_with_player &&
            !is_made_by_game_mode(*type))
            classes.push_back(type);
    }
    for (const Class* type : classes) {
        // One of them may have spawned another.
        if (std::ranges::count(entry->waiting, type, class_of) == 0) continue;
        run_callback(*type, "restoring it", [&] {
            world->spawn(*type, nullptr, [&](Actor& actor) { actor.set_owning_connection(&connection); });
        });
    }
}

void SaveSession::log_out(Connection& connection, FunctionRef<void()> log_out) {
    std::vector<Actor*> actors = saved_actors_of(connection);
    log_out();
    SaveEntry* root = SaveView(connection).entry();
    if (root == nullptr || !root->is_root) return;
    std::ranges::copy_if(saved_actors_of(connection), std::back_inserter(actors),
                         [&](const Actor* each) { return std::ranges::count(actors, each) == 0; });
    for (Actor* actor : actors) {
        // A game may well unpossess the pawn before it destroys it.
        if (actor->is_destroying() && actor->owning_connection() == nullptr && !NetView(*actor).has_begun_stopping())
            actor->set_owning_connection(&connection);
    }
    std::erase_if(actors, [&](const Actor* each) { return keeper_of(*each) != &connection; });
    for (Actor* actor : actors) {
        if (actor->type().info().is_saved_with_player) actor->destroy();
        mark_fields_dirty(*actor);
        tracker.on_leaving(*actor);
    }
    mark_fields_dirty(connection);
    tracker.on_leaving(connection);
    // Any saved field may have come to refer to this player. One look at them all serves a whole tick's logouts.
    write_changes(std::exchange(last_logout_time_, engine_.time()) != engine_.time());
    tracker.left_behind.forget_restored(table);
    for (Actor* actor : actors) {
        // The game mode has destroyed only the pawn that they possessed.
        const OwnPawns::Own* own = own_pawns.find(*actor);
        if (own != nullptr && own->is_parked && SaveView(*actor).entry() != nullptr) actor->destroy();
        tracker.left_behind.add(*actor);
    }
    put_away(actors);
    close_section(*root);
    tracker.compact_batch();
}

void SaveSession::on_spawned(Actor& actor) {
    // A player's own pawn is theirs even if its class is `saved()`, as it may be for the sake of the world's others.
    if (SaveEntry* entry = SaveView(actor).entry(); entry != nullptr && is_made_by_game_mode(actor.type()))
        entry->had_player = actor.owning_connection() != nullptr;
    if (actor.is_a<Pawn>() && actor.owning_connection() != nullptr) own_pawns.add({actor, actor.owning_connection()});
    on_owned(actor);
}

void SaveSession::on_relations_changed(const Actor& actor, std::span<Actor* const> reassigned) {
    tracker.on_state_changed(actor);
    for (Actor* each : reassigned) {
        tracker.on_moved(*each);
        if (!NetView(*each).is_spawning()) on_owned(*each);
    }
}

void SaveSession::on_owned(Actor& actor) {
    const Connection* connection = actor.owning_connection();
    if (connection == nullptr || actor.is_destroying()) return;
    own_pawns.on_owned(actor);
    // An init has spawned it for a player who was there already, and will not do so at a restart.
    if (SaveView(actor).origin() == Origin::opening && engine_.parts().origin == Origin::opening &&
        !actor.is_restored() && !actor.is_placed())
        SaveView(actor).set_origin(Origin::init);
    SaveEntry* holder = SaveView(*connection).entry();
    if (holder == nullptr || saved_outer_of(actor) != connection) return;

    // It has stayed in the world since its player left, and is newer than the record that they took along.
    if (const std::uint64_t id = table.retired_id(actor); id != 0) return tracker.erase_waiting(holder->waiting, id);
    // One that changes hands keeps its values.
    const SaveEntry* own = SaveView(actor).entry();
    const bool has_values = actor.is_restored() ||
                            (own != nullptr && (own->is_stored || (own->had_player && !NetView(actor).is_spawning())));
    if (!has_values) {
        const Restorer::Window window(&restorer);
        restorer.restore_if_waiting(actor, *connection, [] {});
        if (NetView(actor).has_started()) Lifecycle::start_inners(actor);
    }
    if (SaveEntry* entry = SaveView(actor).entry()) entry->had_player = true;
}

InitScope::InitScope(const Object& object)
    : object_(object),
      origin_(object.engine(), Origin::init),
      saves_(object.engine().parts().saves),
      saved_creations_(saves_ != nullptr ? saves_->tracker.saved_creations() : 0) {}

InitScope::~InitScope() {
    if (saves_ != nullptr && saves_->tracker.saved_creations() != saved_creations_ && !object_.is_destroying())
        saves_->table.ensure(object_).is_temporary = false;
}

void note_saved_state_change(const Object& object) {
    if (SaveSession* saves = object.engine().parts().saves) saves->tracker.on_state_changed(object);
}

void note_saved_move(const Object& object) {
    if (SaveSession* saves = object.engine().parts().saves) saves->tracker.on_moved(object);
}

void note_saved_write(const Object& object, std::size_t property) {
    if (SaveSession* saves = object.engine().parts().saves) saves->tracker.on_written(object, property);
}

}  // namespace sheaf::detail
