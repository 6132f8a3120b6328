#include "run/kept_state.hpp"

#include "game/rules.hpp"
#include "run/reading.hpp"

#include <bit>

namespace sim {
namespace {

bool is_game_modes(const sheaf::Object& object) {
    return object.is_a<Captain>() || object.is_a<Walker>() || object.is_a<Scorecard>();
}

Key target_key(const sheaf::Ref<sheaf::Object>& target) {
    if (target.state() == sheaf::RefState::null) return "";
    return target ? key_of(*Piece::of(target.get())) : Key(gone_key);
}

/// With their bits, since a save must not round.
std::string exactly(std::initializer_list<float> numbers) {
    std::string text;
    for (const float number : numbers)
        text += std::to_string(number) + "=" + std::to_string(std::bit_cast<std::uint32_t>(number)) + " ";
    return text;
}

void read_kept_values(Piece& piece, KeptObject& object) {
    const Cargo& cargo = piece.cargo;
    const Fields fields = facts_of(piece).fields;
    for (std::size_t index = field::serial; index < field::count; ++index) {
        if (!field::is_reference(index))
            object.values[std::string(field::names[index])] = std::to_string(fields[index]);
    }
    object.values["gauge"] = exactly({*cargo.gauge});
    object.values["class"] = piece.object().type().class_name();
    object.values["visibility"] = std::to_string(piece.own_conditions);
    if (!piece.has_cargo()) return;
    object.references["target"] = target_key(*cargo.target);
    object.references["crate.target"] = target_key(cargo.crate->get().target);
    std::size_t index = 0;
    for (const sheaf::Ref<sheaf::Object>& ally : *cargo.allies)
        object.references["allies[" + std::to_string(index++) + "]"] = target_key(ally);
}

std::string feature_of(const sheaf::Object& object) {
    if (object.is_a<Spare>() || object.is_a<Storm>()) return "spares";
    return object.is_a<Turbo>() || object.find_outer<Turbo>() != nullptr ? "turbo" : "";
}

void read_kept_tree(Piece& piece, KeptActor& actor) {
    const sheaf::Object& live = piece.object();
    KeptObject object{.key = key_of(piece),
                      .outer = piece.outer_piece() != nullptr ? key_of(*piece.outer_piece()) : "",
                      .is_automatic = live.is_a<sheaf::Subsystem>() || live.is_a<Turbo>(),
                      .is_restored = live.is_restored(),
                      .feature = feature_of(live)};
    read_kept_values(piece, object);
    actor.objects.push_back(std::move(object));
    for (sheaf::Object* inner : live.inners()) read_kept_tree(*Piece::of(inner), actor);
}

void read_transform(const sheaf::Actor& actor, KeptObject& object) {
    object.values["location"] = exactly({actor.location->x, actor.location->y, actor.location->z});
    object.values["motion"] = exactly({actor.rotation->yaw, actor.velocity->z});
}

/// What the game decides anew when it spawns a player's actor.
void read_standing_in_world(sheaf::Actor& actor, KeptObject& object) {
    object.values["level"] = actor.outer()->name();
    object.values["placed"] = actor.is_placed() ? "yes" : "no";
    // Groups that it has from an owner depend on whether that is in play.
    if (actor.owner() == nullptr) {
        for (const char* kind : {"", "party", "guild"}) object.values[std::string("group ") + kind] = actor.group(kind);
    }
    object.references["owner"] = actor.owner() != nullptr ? target_key(actor.owner()) : Key(gone_key);
}

void read_rule(sheaf::Actor& actor, Piece& piece, KeptObject& object) {
    const sheaf::Relevance relevance = actor.relevance();
    std::string& rule = object.values["relevance"];
    rule = std::to_string(static_cast<int>(relevance.rule)) + " " + exactly({relevance.radius});
    if (relevance.rule == sheaf::Relevance::Rule::combined) {
        for (const Term& term : piece.terms) {
            rule += "| " + std::to_string(term.radius) + " " + std::to_string(term.groups) +
                    (term.follows ? " follows" : "") + (term.is_listed ? " listed" : "");
        }
    }
    if (relevance.rule == sheaf::Relevance::Rule::tied) object.references["leader"] = target_key(present_leader(piece));
}

}  // namespace

Key key_of(Piece& piece) {
    const std::uint32_t serial = *piece.cargo.serial;
    return serial != 0 ? "#" + std::to_string(serial) : piece.object().path();
}

const sheaf::Connection* keeper_of(const sheaf::Actor& actor) {
    return is_game_modes(actor) || actor.is_a<Pet>() ? actor.owning_connection() : nullptr;
}

KeptActor read_kept_actor(Piece& root) {
    using enum KeptActor::Return;
    KeptActor kept;
    read_kept_tree(root, kept);
    auto* actor = sheaf::cast<sheaf::Actor>(&root.object());
    if (actor == nullptr) return kept;
    if (const sheaf::Connection* player = keeper_of(*actor)) kept.player = player_of(*player);
    if (is_game_modes(*actor)) {
        kept.returns = kept.player ? with_spawn : unpromised;
        return kept;
    }
    KeptObject& object = kept.objects.front();
    read_rule(*actor, root, object);
    // A player's actor returns in the main level, and has its transform only if it was there.
    const bool is_in_main_level = actor->outer() == &actor->world()->level();
    if (kept.player) kept.returns = with_player;
    if (!kept.player) read_standing_in_world(*actor, object);
    if (!kept.player || is_in_main_level) read_transform(*actor, object);
    return kept;
}

KeptMatch read_kept_match(const sheaf::GameInstance& game) {
    const sheaf::World& world = *game.current_world();
    KeptMatch match{.game_time = game.engine().time().count(), .world_time = world.time().count()};
    for (const sheaf::Level* level : world.levels())
        match.levels.push_back(level->name() + " of " + level->source_name() + " for " + level->group());
    for (const std::string& name : game.subsystem<sheaf::FeatureManager>()->active_features())
        match.features.insert(name);
    for (const sheaf::Connection* player : game.connections()) match.players |= only(player_of(*player));
    match.actors.push_back(read_kept_actor(*game.subsystem<Ledger>()));
    for (Climate* climate : world.inners<Climate>()) match.actors.push_back(read_kept_actor(*climate));
    for (sheaf::Actor* actor : world.actors()) {
        if (Piece* piece = Piece::of(actor)) match.actors.push_back(read_kept_actor(*piece));
    }
    return match;
}

}  // namespace sim
