#include "run/level_probe.hpp"

#include <sheaf/core/detail/lifecycle.hpp>

#include <algorithm>
#include <map>

namespace sim {
namespace {

/// Each level's actors as a client has them when it loads it, with ids that lack the level's GUID. The server's own
/// will not do, since a save gives them other values before the game sees them.
std::map<std::string, std::vector<ActorFacts>> read_level_files() {
    std::map<std::string, std::vector<ActorFacts>> levels;
    sheaf::Engine engine(
        {.modules = {game_module()}, .log_sink = [](sheaf::LogLevel /*level*/, std::string_view /*line*/) {}});
    Reader reader;
    for (const sheaf::LevelDescription& level : game_levels("")) {
        engine.open_level(level);
        std::vector<ActorFacts>& actors = levels[level.name];
        for (sheaf::Actor* actor : engine.game()->current_world()->actors()) {
            ActorFacts& facts = actors.emplace_back(reader.actor_of(*Piece::of(actor)));
            std::erase_if(facts.objects, [](const ObjectFacts& object) { return !object.is_stable; });
            facts.markers.clear();
        }
        // A survivor would come along to the next level.
        for (sheaf::Actor* actor : engine.game()->current_world()->actors()) actor->destroy();
    }
    return levels;
}

void for_each_replicated_part(Piece& piece, const std::function<void(Piece&)>& visit) {
    sheaf::detail::for_each_inner(piece.object(), [&](sheaf::Object& inner) {
        if (inner.is_replicated()) visit(*Piece::of(&inner));
    });
}

}  // namespace

LevelProbe::LevelProbe(Oracle& oracle, sheaf::GameInstance& game)
    : oracle_(oracle),
      game_(game),
      closing_(game.world_closing.subscribe([this](sheaf::World& world) { note_closing(world); })) {}

void LevelProbe::update() {
    std::erase_if(unplacing_, [&](const sheaf::Ref<sheaf::Actor>& actor) {
        if (actor && actor->is_placed()) return false;
        if (Piece* piece = Piece::of(actor.get())) rename(*piece, piece->id());
        return true;
    });
    const sheaf::World* world = game_.current_world();
    if (world == nullptr) return;
    for (sheaf::Level* level : world->levels()) {
        if (!level->net_guid()) continue;
        if (std::ranges::none_of(levels_, [&](const KnownLevel& each) { return each.level == level; }))
            note_level(*level);
    }
    // A level that has been removed still admits players to the calls that its actors make as they end.
    for (const KnownLevel& each : levels_) {
        if (each.level && each.level->is_added())
            oracle_.levels().admit(each.level->net_guid().value, admitted_to(*each.level));
    }
}

void LevelProbe::note_level(sheaf::Level& level) {
    static const auto files = read_level_files();
    const Id guid = level.net_guid().value;
    // Nothing has begun in a new world yet, so each spawned actor that is playing is a survivor.
    for (sheaf::Actor* actor : level.inners<sheaf::Actor>()) {
        Piece* piece = actor->is_playing() && !actor->is_placed() ? Piece::of(actor) : nullptr;
        if (piece != nullptr && !level.is_added()) note_carried(*piece);
    }
    for (ActorFacts actor : files.at(level.source_name())) {
        for (ObjectFacts& object : actor.objects) {
            object.id |= guid;
            if (object.outer != 0) object.outer |= guid;
        }
        actor.level = level.is_added() ? guid : 0;
        actor.admitted = admitted_to(level);
        oracle_.history().record_placed(oracle_.tick(), actor);
        placed_.push_back(std::move(actor));
    }
    // A survivor leaves its level just before it becomes a spawned actor.
    const auto on_leaving = [this](sheaf::Object& inner) {
        const auto& actor = static_cast<sheaf::Actor&>(inner);
        if (actor.is_placed() && !actor.is_destroying()) about_to_unplace(*Piece::of(&inner));
    };
    std::erase_if(levels_, [](const KnownLevel& each) { return !each.level; });
    levels_.push_back({level, level.inner_removed().subscribe(on_leaving)});
}

void LevelProbe::note_carried(Piece& piece) {
    oracle_.levels().note_carried(piece.object().net_guid().value);
    for_each_replicated_part(piece, [&](Piece& inner) { note_carried(inner); });
}

void LevelProbe::note_closing(const sheaf::World& world) {
    update();
    for (sheaf::Actor* actor : world.actors()) {
        if (actor->type().info().survives_travel) oracle_.levels().expect_survival(Piece::of(actor)->id());
    }
}

void LevelProbe::note_removal(Piece& part, const Players& players) {
    for_each_replicated_part(part, [&](Piece& inner) { note_removal(inner, players); });
    oracle_.history().record_subobject_step(Hook::ended, part.root().id(), part.id());
    oracle_.history().record_removal(oracle_.tick(), reader_.scene_of(part, Reader::Extent::one_piece, players));
}

void LevelProbe::about_to_unplace(Piece& actor) {
    update();
    const Players players = players_of(game_);
    // These stop replicating now, ahead of their end.
    for (Piece* part : std::exchange(actor.removed_parts, {})) note_removal(*part, players);
    oracle_.history().record_last(oracle_.tick(), reader_.scene_of(actor, Reader::Extent::listed, players));
    unplacing_.emplace_back(static_cast<sheaf::Actor&>(actor.object()));
}

void LevelProbe::about_to_remove(const sheaf::Level& level) {
    for (sheaf::Actor* actor : level.inners<sheaf::Actor>()) {
        if (Piece* piece = Piece::of(actor)) oracle_.levels().release(piece->id());
    }
}

void LevelProbe::rename(Piece& piece, Id former_actor) {
    const ObjectFacts former{.id = piece.id()};
    piece.note_unplacing();
    oracle_.history().record_former_id(piece.id(), former.id);
    oracle_.host_check().renamed(former, former_actor, piece.id());
    if (former.id == former_actor) oracle_.levels().renamed(former.id, piece.id());
    for_each_replicated_part(piece, [&](Piece& inner) { rename(inner, former_actor); });
}

void LevelProbe::end_tick(std::span<const ActorFacts> world, const Players& players) {
    for (const ActorFacts& actor : std::exchange(placed_, {})) {
        const bool is_missing = std::ranges::find(world, actor.id(), &ActorFacts::id) == world.end();
        if (is_missing && !oracle_.history().find(actor.id())->has_ended)
            oracle_.history().record_last(oracle_.tick(), {{&actor, 1}, players});
    }
}

}  // namespace sim
