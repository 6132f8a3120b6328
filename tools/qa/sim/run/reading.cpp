#include "run/reading.hpp"

#include "game/dice.hpp"
#include "game/rules.hpp"

#include <algorithm>
#include <cmath>

namespace sim {
namespace {

constexpr std::uint32_t watched_if_light = 1U << field::open;
constexpr std::uint32_t watched_with_cargo = watched_if_light | (1U << field::badge) | (1U << field::secret) |
                                             (1U << field::gossip) | (1U << field::target) | (1U << field::list) |
                                             (1U << field::plans) | ((1U << field::count) - (1U << field::rumour));

std::uint64_t hundredths(float value) {
    return static_cast<std::uint64_t>(std::llrint(static_cast<double>(value) * 100));
}

Point point_of(const sheaf::Actor& actor) {
    return {actor.location->x, actor.location->y, actor.location->z};
}

void read_cargo(Piece& piece, Fields& fields) {
    const Cargo& cargo = piece.cargo;
    const bool is_server = piece.object().has_authority();
    fields[field::badge] = digest_of(*cargo.badge);
    fields[field::gossip] = digest_of(*cargo.gossip);
    fields[field::target] = id_of(*cargo.target, is_server);
    for (const std::string& item : *cargo.list) fields[field::list] = scramble(fields[field::list] + digest_of(item));
    for (const auto& [key, value] : *cargo.plans) fields[field::plans] += digest_of(key, value);
    fields[field::bulk] = piece.bulk_digest.of(*cargo.bulk);
    fields[field::vault] = piece.vault_digest.of(*cargo.vault);
    fields[field::rumour] = *cargo.rumour;
    fields[field::creed] = *cargo.creed;
    fields[field::crate] = digest_of(cargo.crate->get());
    fields[field::crate_target] = id_of(cargo.crate->get().target, is_server);
    for (const sheaf::Ref<sheaf::Object>& ally : *cargo.allies) {
        const auto index = static_cast<std::size_t>(field::first_ally + fields[field::allies]++);
        if (index < field::count) fields[index] = id_of(ally, is_server);
    }
}

void read_object(Piece& piece, ActorFacts& actor) {
    const ObjectFacts& object = actor.objects.emplace_back(facts_of(piece));
    if ((object.outer != 0 || actor.survives_travel) && !piece.is_intact()) actor.estranged = object.id;
    if (!piece.object().has_authority()) return;
    const auto hold = [&](std::uint64_t value, field::Index index) {
        if (value != 0) actor.markers.push_back({value, object.id, index});
    };
    for (const field::Index index : {field::badge, field::secret, field::gossip, field::rumour, field::creed})
        hold(object.fields[index], index);
    if (!piece.has_cargo()) return;
    const Cargo& cargo = piece.cargo;
    for (const auto& [key, value] : *cargo.plans) hold(marker_of(value), field::plans);
    hold(marker_of(*cargo.bulk), field::bulk);
    hold(marker_of(*cargo.vault), field::vault);
    hold(cargo.crate->get().label, field::crate);
}

Collections read_collection(const Gearbox& box, const std::vector<Gear*>& listed) {
    const auto is_listed = [&](const Gear* gear) { return gear == nullptr || std::ranges::count(listed, gear) > 0; };
    const std::vector<Gear*> held = box.subsystems();
    if (!std::ranges::all_of(held, is_listed) || !is_listed(box.subsystem<Gear>()) || !is_listed(box.subsystem<Cog>()))
        return Collections::surplus;
    return held.size() == listed.size() ? Collections::exact : Collections::incomplete;
}

/// Reads `piece` and all that it lists inside it.
void read_tree(Piece& piece, ActorFacts& actor) {
    read_object(piece, actor);
    if (!piece.has_cargo()) return;
    const sheaf::Object& object = piece.object();
    const auto read_all = [&](const auto& inners) {
        for (auto* inner : inners) {
            // Once the server's actor is being destroyed too, it lists again what went ahead of it.
            if (!object.has_authority() || (inner->is_replicated() && !inner->was_itself_removed()))
                read_tree(*inner, actor);
        }
    };
    if (const auto* box = sheaf::cast<Gearbox>(&object)) {
        const std::vector<Gear*> gears = box->inners<Gear>();
        read_all(gears);
        if (!object.has_authority()) actor.collections = std::max(actor.collections, read_collection(*box, gears));
    } else if (piece.outer_piece() == nullptr) {
        read_all(object.inners<Gearbox>());
    }
    read_all(object.inners<Item>());
}

Piece* leader_of(Piece& piece) {
    const auto* actor = sheaf::cast<sheaf::Actor>(&piece.object());
    if (actor == nullptr) return nullptr;
    const sheaf::Relevance::Rule rule = actor->relevance().rule;
    const bool is_combined = rule == sheaf::Relevance::Rule::combined;
    if (rule == sheaf::Relevance::Rule::with_owner || (is_combined && std::ranges::any_of(piece.terms, &Term::follows)))
        return Piece::of(actor->owner());
    return rule == sheaf::Relevance::Rule::tied ? Piece::of(present_leader(piece).get()) : nullptr;
}

Rule rule_of(const sheaf::Actor& actor, Piece& piece) {
    using enum sheaf::Relevance::Rule;
    const sheaf::Relevance relevance = actor.relevance();
    switch (relevance.rule) {
        case owner_only: return {Rule::Kind::owner};
        case group: return {Rule::Kind::group};
        case distance: return {Rule::Kind::distance, point_of(actor), relevance.radius};
        case custom: return {.kind = Rule::Kind::listed, .listed = piece.invited};
        case always: return {};
        case with_owner:
        case combined:
        case tied: break;
    }
    Piece* leader = leader_of(piece);
    const Id leader_id = leader != nullptr ? leader->id() : 0;
    if (relevance.rule != combined) return {.kind = Rule::Kind::follows, .leader = leader_id};
    return {Rule::Kind::combined, point_of(actor), 0, leader_id, piece.invited, piece.terms};
}

void add_member(const sheaf::Actor& actor, const sheaf::Connection& player, Audience& audience) {
    const auto add = [&](std::string_view group, Clients& members) {
        if (!group.empty() && player.is_in_group(group)) members |= only(player_of(player));
    };
    add(actor.group(), audience.group);
    add(actor.group("party"), audience.party);
    add(actor.group("guild"), audience.guild);
}

Audience actor_audience(const sheaf::Actor& actor) {
    Audience audience;
    if (const sheaf::Connection* owner = actor.owning_connection()) audience.owner = only(player_of(*owner));
    if (actor.group().empty() && actor.group("party").empty() && actor.group("guild").empty()) return audience;
    for (const sheaf::Connection* player : actor.engine().game()->connections()) add_member(actor, *player, audience);
    return audience;
}

/// All but the objects.
void read_standing(Piece& root, ActorFacts& facts) {
    facts.objects.clear();
    facts.markers.clear();
    facts = {.objects = std::move(facts.objects), .markers = std::move(facts.markers)};
    facts.is_ending = root.object().is_destroying();
    const auto* actor = sheaf::cast<sheaf::Actor>(&root.object());
    facts.is_successor = actor == nullptr && root.object().is_a<Storm>();
    if (actor == nullptr) return;
    facts.is_urgent = !root.has_cargo() && actor->is_a<Pulse>();
    const auto& level = static_cast<const sheaf::Level&>(*actor->outer());
    if (level.is_added()) facts.level = level.net_guid().value;
    facts.survives_travel = actor->type().info().survives_travel;
    if (!actor->has_authority()) {
        facts.is_owned = actor->is_locally_owned();
        return;
    }
    facts.admitted = admitted_to(level);
    facts.audience = actor_audience(*actor);
    facts.rule = rule_of(*actor, root);
}

void read_actor(Piece& root, ActorFacts& facts) {
    read_standing(root, facts);
    read_tree(root, facts);
}

}  // namespace

ObjectFacts facts_of(Piece& piece) {
    const Cargo& cargo = piece.cargo;
    Piece* outer = piece.outer_piece();
    ObjectFacts facts{piece.id(),         outer != nullptr ? outer->id() : 0,
                      piece.conditions(), piece.is_stable(),
                      piece.is_plain,     piece.has_cargo() ? watched_with_cargo : watched_if_light};
    Fields& fields = facts.fields;
    fields[field::serial] = *cargo.serial;
    fields[field::open] = static_cast<std::uint64_t>(cargo.open->get());
    // The server's value is rounded here as the property's description says. A client's is taken as it is.
    const float gauge = *cargo.gauge;
    fields[field::gauge] =
        hundredths(piece.object().has_authority() ? std::rint(std::clamp(gauge, 0.0F, 100.0F) * 2) / 2 : gauge);
    if (cargo.secret != nullptr) fields[field::secret] = *cargo.secret;
    if (piece.has_cargo()) read_cargo(piece, fields);
    if (const auto* actor = outer == nullptr ? sheaf::cast<sheaf::Actor>(&piece.object()) : nullptr) {
        fields[field::x] = hundredths(actor->location->x);
        fields[field::y] = hundredths(actor->location->y);
        fields[field::motion] =
            hundredths(actor->location->z) +
            scramble(hundredths(actor->velocity->z) + scramble(hundredths(actor->rotation->yaw * 32)));
    }
    return facts;
}

Clients admitted_to(const sheaf::Level& level) {
    if (level.group().empty()) return all_clients;
    Clients admitted = 0;
    for (const sheaf::Connection* player : level.engine().game()->connections()) {
        if (player->is_in_group(level.group())) admitted |= only(player_of(*player));
    }
    return admitted;
}

std::vector<LevelFacts> levels_of(const sheaf::World& world) {
    std::vector<LevelFacts> levels;
    for (const sheaf::Level* level : world.levels()) {
        LevelFacts facts{.id = level->is_added() ? level->net_guid().value : 0,
                         .path = level->path(),
                         .admitted = admitted_to(*level)};
        for (sheaf::Actor* actor : level->inners<sheaf::Actor>()) {
            if (!actor->is_placed() || Piece::of(actor) == nullptr) continue;
            for (sheaf::Object* object : {static_cast<sheaf::Object*>(actor), actor->find_inner("BuiltIn")}) {
                if (object != nullptr) facts.guids[Piece::of(object)->id()] = object->net_guid().value;
            }
        }
        levels.push_back(std::move(facts));
    }
    return levels;
}

const ActorFacts& Reader::actor_of(Piece& piece) {
    read_actor(piece.root(), actor_);
    return actor_;
}

std::span<const ActorFacts> Reader::world(const sheaf::GameInstance& game, const sheaf::Connection* leaving) {
    std::size_t count = 0;
    const auto add = [&](const auto& roots) {
        for (Piece* root : roots) {
            if (count == world_.size()) world_.emplace_back();
            ActorFacts& facts = world_[count++];
            read_actor(*root, facts);
            const auto* actor = leaving != nullptr ? sheaf::cast<sheaf::Actor>(&root->object()) : nullptr;
            if (actor == nullptr) continue;
            add_member(*actor, *leaving, facts.audience);
            if (leaving->is_in_group(static_cast<const sheaf::Level*>(actor->outer())->group()))
                facts.admitted |= only(player_of(*leaving));
        }
    };
    add(game.inners<Ledger>());
    if (const sheaf::World* world = game.current_world()) {
        add(world->inners<Climate>());
        add(world->actors<Rover>());
        add(world->actors<Drone>());
        add(world->actors<Captain>());
        add(world->actors<Walker>());
        add(world->actors<Scorecard>());
    }
    return std::span(world_).first(count);
}

Scene Reader::scene_of(Piece& piece, Extent extent, const Players& players) {
    std::size_t count = 0;
    for (Piece* root = &piece.root(); root != nullptr; root = leader_of(*root)) {
        if (count == scene_.size()) scene_.emplace_back();
        ActorFacts& facts = scene_[count++];
        read_standing(*root, facts);
        if (count > 1 || extent == Extent::one_piece)
            facts.objects.push_back({root->id()});
        else
            read_tree(*root, facts);
    }
    if (extent == Extent::one_piece) read_object(piece, scene_.front());
    for (Piece* part : piece.root().removed_parts) {
        if (extent == Extent::all) read_tree(*part, scene_.front());
    }
    // One that is removed before it has begun has no callback that tells of it.
    if (scene_.front().find(piece.id()) == nullptr && extent == Extent::all) read_object(piece, scene_.front());
    return {std::span(scene_).first(count), players};
}

Audience audience_of(Piece& piece) {
    const auto* actor = sheaf::cast<sheaf::Actor>(&piece.root().object());
    return actor != nullptr ? actor_audience(*actor) : Audience{};
}

Players players_of(const sheaf::GameInstance& game, sheaf::Connection* leaving) {
    std::vector<sheaf::Connection*> present = game.connections();
    if (leaving != nullptr) present.push_back(leaving);
    Players players;
    for (const sheaf::Connection* player : present) {
        if (player->is_local()) continue;
        const std::size_t client = player_of(*player);
        players.logged_in |= only(client);
        if (player->kick_reason()) players.kicked |= only(client);
        if (const sheaf::Actor* eye = player->view_target()) players.viewpoints.at(client) = point_of(*eye);
        for (const sheaf::Actor* eye : player->view_targets()) {
            if (eye != player->view_target()) players.added_viewpoints.at(client) = point_of(*eye);
        }
    }
    return players;
}

}  // namespace sim
