#include "run/server_probe.hpp"

#include "oracle/markers.hpp"

#include <sheaf/core/detail/lifecycle.hpp>

namespace sim {

ServerProbe::ServerProbe(Oracle& oracle, sheaf::GameInstance& game, std::function<bool()> is_game_acting)
    : oracle_(oracle),
      game_(game),
      witness_(*game.find_subsystem<Witness>()),
      is_game_acting_(std::move(is_game_acting)),
      has_host_(!game.connections().empty()),
      levels_(oracle, game) {
    witness_.listener = this;
    subscriptions_.push_back(game.world_closing.subscribe([this](sheaf::World& /*world*/) { oracle_.world_closed(); }));
    subscriptions_.push_back(
        game.entered_world.subscribe([this](sheaf::Connection& player) { oracle_.entered_world(player_of(player)); }));
    // A restored actor gets its owner back at the host's login, before there is a listener.
    for (sheaf::Actor* actor : game.current_world()->actors()) {
        if (Piece* piece = Piece::of(actor); piece != nullptr && piece->was_told_of_owner)
            oracle_.host_check().ownership_changed(piece->id(), audience_of(*piece));
    }
    const Usher& usher = *game.subsystem<Usher>();
    for (int count = 0; count < usher.entries; ++count) oracle_.entered_world(host);
    if (has_host_ && !usher.has_first_view_after_login) oracle_.report(4, "the host had no first view after its login");
}

void ServerProbe::end_tick(bool was_played) {
    levels_.update();
    Players players = players_of(game_);
    for (const sheaf::Connection* player : game_.connections()) {
        if (player->stats().queued_bytes == 0) players.drained |= only(player_of(*player));
    }
    if (std::exchange(logged_in_, players.logged_in) != players.logged_in || was_played) unread_ticks_ = 2;
    if (unread_ticks_ == 0) return oracle_.end_idle_server_tick(players.drained);
    --unread_ticks_;
    const std::span<const ActorFacts> world = reader_.world(game_);
    levels_.end_tick(world, players);
    oracle_.end_server_tick(world, players);
    if (has_host_) oracle_.host_check().end_tick(world);
}

void ServerProbe::settled() {
    oracle_.levels().server_settled(levels_of(*game_.current_world()));
    for (const sheaf::Connection* player : game_.connections()) oracle_.check_entered_world(player_of(*player));
}

void ServerProbe::note_moment() {
    levels_.update();
    std::optional<Players> players;
    // Reading may add to the list.
    for (Piece* root : std::vector(witness_.callable)) {
        if (!oracle_.needs_moments(root->id())) continue;
        if (!players) players = players_of(game_);
        oracle_.history().record_moment(oracle_.tick(), reader_.scene_of(*root, Reader::Extent::all, *players));
    }
}

void ServerProbe::about_to_react(Hook hook) {
    if (hook != Hook::ran && hook != Hook::began) oracle_.host_check().game_acts_late();
}

void ServerProbe::logging_out(sheaf::Connection& player) {
    oracle_.calls_to_server().expect_no_more(player_of(player));
    if (!player.kick_reason()) return;
    // Its last calls have gone with the state of this moment.
    levels_.update();
    const Players players = players_of(game_, &player);
    oracle_.history().record_tick(oracle_.tick(), reader_.world(game_, &player), players, true);
}

sheaf::CallResult ServerProbe::call(Piece& piece, Rpc rpc, Parcel parcel, sheaf::Connection* addressee) {
    levels_.update();
    unread_ticks_ = 2;
    const Scene scene = scene_of(piece, Reader::Extent::all);
    Clients clients = rpc == Rpc::confide ? scene.actor().audience.owner : all_clients;
    if (addressee != nullptr) clients = only(player_of(*addressee));
    CallsToClients& calls = oracle_.calls_to_clients();
    CallFacts facts{piece.root().id(), piece.id(), is_reliable(rpc), clients, id_of(parcel.about, true)};
    facts.follows_removal = piece.outer_piece() != nullptr && piece.object().is_destroying() &&
                            (piece.is_removed() || !scene.actor().is_ending);
    facts.may_wait =
        clients == all_clients && witness_.reactions > 0 && oracle_.history().version_count(facts.actor) == 0;
    facts.may_run_late = piece.root().object().is_a<Comet>();
    parcel.number = calls.calling(facts, scene);
    parcel.marker = make_marker(first_call_marker + parcel.number);

    const sheaf::CallResult result = piece.send(rpc, parcel, addressee);
    if (result == sheaf::CallResult::queued)
        calls.confirm(parcel.number, clients != all_clients);
    else
        calls.withdraw(parcel.number, result == sheaf::CallResult::refused);
    return result;
}

void ServerProbe::request_arrived(Piece& piece, std::uint32_t number) {
    levels_.update();
    unread_ticks_ = 2;
    oracle_.requests().arrived(number, player_of(*piece.object().caller()), piece.id(),
                               scene_of(piece, Reader::Extent::all));
}

void ServerProbe::moved(Piece& piece, Id from) {
    oracle_.ties().moved(piece.id(), from, piece.root().id());
    std::vector<Id> outers;
    for (Piece* outer = piece.outer_piece(); outer != &piece.root(); outer = outer->outer_piece())
        outers.push_back(outer->id());
    oracle_.placed_inside(piece.root().id(), piece.id(), outers);
    sheaf::detail::for_each_inner(piece.object(), [&](sheaf::Object& inner) {
        if (inner.is_replicated()) moved(*Piece::of(&inner), from);
    });
}

void ServerProbe::note_replaced_subsystems(Piece& successor) {
    const sheaf::Object& object = successor.object();
    if (!object.is_a<sheaf::Subsystem>()) return;
    sheaf::detail::for_each_inner(*object.outer(), [&](sheaf::Object& sibling) {
        if (&sibling.type() == &object.type() && sibling.is_destroying())
            oracle_.history().record_subobject_step(Hook::ended, successor.root().id(), Piece::of(&sibling)->id());
    });
}

void ServerProbe::heard(Piece& piece, Callback callback) {
    if (!piece.object().is_replicated()) return;
    levels_.update();
    unread_ticks_ = 2;
    const Id actor = piece.root().id();
    if (piece.outer_piece() != nullptr) {
        if (callback.hook == Hook::began) note_replaced_subsystems(piece);
        oracle_.history().record_subobject_step(callback.hook, actor, piece.id());
    }
    switch (callback.hook) {
        case Hook::began:
            if (piece.outer_piece() == nullptr) oracle_.levels().began(actor);
            return;
        case Hook::ended:
            if (piece.outer_piece() == nullptr && sheaf::detail::Lifecycle::is_unlisted(piece.object()))
                oracle_.levels().release(actor);
            return ended(piece);
        case Hook::freed: return freed(piece);
        case Hook::ownership_changed: return oracle_.host_check().ownership_changed(actor, audience_of(piece));
        case Hook::notified:
            if (!has_host_) return complain("is dedicated, and ran a notification");
            callback.object = facts_of(piece);
            return oracle_.host_check().notified(callback, actor, audience_of(piece));
        case Hook::ran:
            callback.object = facts_of(piece);
            return oracle_.calls_to_server().ran(player_of(*piece.object().caller()), callback, audience_of(piece));
        case Hook::created:
        case Hook::left_relevance: return complain("ran a callback that is for clients");
        default: return;
    }
}

void ServerProbe::ended(Piece& piece) {
    if (piece.is_removed() || !piece.root().object().is_destroying()) return;
    oracle_.history().record_ending(scene_of(piece, Reader::Extent::one_piece));
    const sheaf::Object& root = piece.root().object();

    const bool is_actor_destroyed =
        root.is_a<sheaf::Actor>() && !root.outer()->is_destroying() && !root.world()->is_destroying();
    if (has_host_ && is_actor_destroyed && !is_game_acting_())
        oracle_.host_check().ending(facts_of(piece), piece.root().id(), audience_of(piece));
}

void ServerProbe::freed(Piece& piece) {
    if (piece.outer_piece() == nullptr)
        oracle_.history().record_last(oracle_.tick(), scene_of(piece, Reader::Extent::listed));
    else if (piece.is_removed() || !piece.root().object().is_destroying())
        oracle_.history().record_removal(oracle_.tick(), scene_of(piece, Reader::Extent::one_piece));
}

}  // namespace sim
