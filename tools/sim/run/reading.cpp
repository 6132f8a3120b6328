#include "run/reading.hpp"

#include "game/dice.hpp"

#include <algorithm>
#include <cmath>

namespace sim {
namespace {

constexpr std::uint16_t watched_if_light = 1U << field::open;
constexpr std::uint16_t watched_if_laden = watched_if_light | (1U << field::secret) | (1U << field::gossip) |
                                           (1U << field::target) | (1U << field::list) | (1U << field::plans);

std::uint64_t hundredths(float value) {
    return static_cast<std::uint64_t>(std::llrint(static_cast<double>(value) * 100));
}

Point point_of(const sheaf::Actor& actor) {
    return {actor.location->x, actor.location->y, actor.location->z};
}

Id id_of(sheaf::Object* object) {
    Piece* piece = Piece::of(object);
    return piece != nullptr ? piece->id() : 0;
}

void read_cargo(const Cargo& cargo, Fields& fields) {
    fields[field::badge] = digest_of(*cargo.badge);
    fields[field::gossip] = digest_of(*cargo.gossip);
    const sheaf::Ref<sheaf::Object>& target = *cargo.target;
    fields[field::target] = target.state() == sheaf::RefState::pending ? pending_target : id_of(target.get());
    for (const std::string& item : *cargo.list) fields[field::list] = scramble(fields[field::list] + digest_of(item));
    for (const auto& [key, value] : *cargo.plans) fields[field::plans] += digest_of(key, value);
}

void read_markers(const Cargo& cargo, const ObjectFacts& object, std::vector<HeldMarker>& markers) {
    const auto hold = [&](std::uint64_t value, std::size_t index) {
        if (value != 0)
            markers.push_back({value, static_cast<Conditions>(object.conditions | field::conditions(index))});
    };
    for (const std::size_t index : {field::badge, field::secret, field::gossip}) hold(object.fields[index], index);
    if (cargo.plans == nullptr) return;
    for (const auto& [key, value] : *cargo.plans) hold(digest_of(value), field::plans);
}

void read_object(Piece& piece, ActorFacts& actor) {
    const Cargo& cargo = piece.cargo;
    const bool is_server = piece.object().has_authority();
    Piece* outer = piece.outer_piece();
    ObjectFacts& facts = actor.objects.emplace_back(
        ObjectFacts{piece.id(), outer != nullptr ? outer->id() : 0, piece.conditions(), piece.is_stable(),
                    cargo.badge != nullptr ? watched_if_laden : watched_if_light});
    facts.fields[field::serial] = *cargo.serial;
    facts.fields[field::open] = static_cast<std::uint64_t>(cargo.open->get());
    // The server's value is rounded here as the property's description says. A client's is taken as it is.
    const float gauge = *cargo.gauge;
    facts.fields[field::gauge] = hundredths(is_server ? std::rint(std::clamp(gauge, 0.0F, 100.0F) * 2) / 2 : gauge);
    if (cargo.secret != nullptr) facts.fields[field::secret] = *cargo.secret;
    if (cargo.badge != nullptr) read_cargo(cargo, facts.fields);
    if (cargo.bulk != nullptr) facts.fields[field::bulk] = piece.bulk_digest();
    if (is_server) read_markers(cargo, facts, actor.markers);
}

Rule rule_of(const sheaf::Actor& actor, const Piece& piece) {
    using enum sheaf::Relevance::Rule;
    const sheaf::Relevance relevance = actor.relevance();
    switch (relevance.rule) {
        case owner_only: return {Rule::Kind::owner};
        case group: return {Rule::Kind::group};
        case distance: return {Rule::Kind::distance, point_of(actor), relevance.radius};
        case with_owner: return {.kind = Rule::Kind::follows, .leader = id_of(actor.owner())};
        case tied: return {.kind = Rule::Kind::follows, .leader = id_of(piece.leader.get())};
        case custom: return {.kind = Rule::Kind::listed, .listed = piece.invited};
        case always: break;
    }
    return {};
}

/// A player who is leaving in this tick passes their actors on to the next up each owner chain.
const sheaf::Connection* lasting_owner(const sheaf::Actor& actor) {
    const sheaf::Connection* owner = actor.owning_connection();
    if (owner == nullptr || !owner->is_destroying()) return owner;
    return actor.owner() != nullptr ? lasting_owner(*actor.owner()) : nullptr;
}

Audience actor_audience(const sheaf::Actor& actor) {
    Audience audience;
    if (const auto owner = client_of(lasting_owner(actor))) audience.owner = only(*owner);
    const std::string_view group = actor.group();
    if (group.empty()) return audience;
    for (const sheaf::Connection* player : actor.game_instance()->connections()) {
        if (client_of(player) && player->is_in_group(group)) audience.group |= only(*client_of(player));
    }
    return audience;
}

/// `actor` is null for a world or game-instance subsystem.
void read_actor(Piece& root, const sheaf::Actor* actor, ActorFacts& facts) {
    facts.objects.clear();
    facts.markers.clear();
    facts = {.objects = std::move(facts.objects), .markers = std::move(facts.markers)};
    read_object(root, facts);
    if (actor == nullptr) return;

    Fields& fields = facts.objects.front().fields;
    fields[field::x] = hundredths(actor->location->x);
    fields[field::y] = hundredths(actor->location->y);
    fields[field::motion] = hundredths(actor->location->z) +
                            scramble(hundredths(actor->velocity->z) + scramble(hundredths(actor->rotation->yaw * 32)));
    if (root.cargo.badge != nullptr) {
        for (Gearbox* box : actor->inners<Gearbox>()) {
            read_object(*box, facts);
            for (Gear* gear : box->inners<Gear>()) read_object(*gear, facts);
        }
    }
    if (!actor->has_authority()) {
        facts.is_owned = actor->is_locally_owned();
        return;
    }
    facts.audience = actor_audience(*actor);
    facts.rule = rule_of(*actor, root);
    facts.is_lively = root.cargo.badge == nullptr && actor->is_a<Pulse>();
}

}  // namespace

const ActorFacts& Reader::actor_of(Piece& piece) {
    Piece& root = piece.root();
    read_actor(root, sheaf::cast<sheaf::Actor>(&root.object()), actor_);
    return actor_;
}

std::span<const ActorFacts> Reader::world(const sheaf::GameInstance& game) {
    std::size_t count = 0;
    const auto add = [&](Piece& root, const sheaf::Actor* actor) {
        if (count == world_.size()) world_.emplace_back();
        read_actor(root, actor, world_[count++]);
    };
    for (Ledger* ledger : game.inners<Ledger>()) add(*ledger, nullptr);
    if (const sheaf::World* world = game.current_world()) {
        for (Climate* climate : world->inners<Climate>()) add(*climate, nullptr);
        for (Rover* rover : world->actors<Rover>()) add(*rover, rover);
        for (Drone* drone : world->actors<Drone>()) add(*drone, drone);
    }
    return std::span(world_).first(count);
}

Audience audience_of(Piece& piece) {
    const auto* actor = sheaf::cast<sheaf::Actor>(&piece.root().object());
    return actor != nullptr ? actor_audience(*actor) : Audience{};
}

Players players_of(const sheaf::GameInstance& game) {
    Players players;
    for (const sheaf::Connection* player : game.connections()) {
        const std::optional<std::size_t> client = client_of(player);
        if (!client) continue;
        players.logged_in |= only(*client);
        if (const sheaf::Actor* eye = player->view_target()) players.viewpoints.at(*client) = point_of(*eye);
    }
    return players;
}

}  // namespace sim
