#include "run/probes.hpp"

namespace sim {

void ServerProbe::attach(sheaf::GameInstance& game) {
    game_ = &game;
    game.find_subsystem<Witness>()->listener = this;
}

void ServerProbe::note_new_level() {
    if (world_ == game_->current_world()) return;
    world_ = game_->current_world();
    for (ActorFacts actor : reader_.world(*game_)) {
        if (!actor.is_placed()) continue;
        std::erase_if(actor.objects, [](const ObjectFacts& object) { return !object.is_stable; });
        actor.markers.clear();
        oracle_.level_placed(actor);
    }
}

void ServerProbe::end_tick(Clients in_world, bool was_played) {
    note_new_level();
    Players players = players_of(*game_);
    players.in_world = in_world;
    const std::pair present{players.logged_in, in_world};
    const bool are_players_same = std::exchange(logged_in_and_in_world_, present) == present;
    if (!std::exchange(may_have_changed_, was_played) && !was_played && are_players_same)
        return oracle_.end_idle_server_tick();
    oracle_.end_server_tick(reader_.world(*game_), players);
}

void ServerProbe::about_to_remove(Piece* piece) {
    oracle_.about_to_remove(piece != nullptr ? piece->root().id() : 0, reader_.world(*game_), players_of(*game_));
}

void ServerProbe::called(Piece& piece, Rpc rpc, const sheaf::Connection* addressee) {
    const Audience audience = audience_of(piece);
    Clients clients = rpc == Rpc::confide ? audience.owner : all_clients;
    if (addressee != nullptr) clients = client_of(addressee) ? only(*client_of(addressee)) : 0;
    oracle_.server_called(
        {piece.root().id(), piece.id(), is_reliable(rpc), clients, audience.meeting(piece.conditions())});
}

void ServerProbe::ran(Piece& piece, Rpc rpc, std::uint32_t number) {
    if (rpc < Rpc::order) return;
    may_have_changed_ = true;
    const std::size_t caller = client_of(piece.object().caller()).value();
    const bool needs_owner = rpc == Rpc::order && piece.root().object().is_a<sheaf::Actor>();
    oracle_.server_ran(number, caller, piece.id(), !needs_owner || has(audience_of(piece).owner, caller));
}

void ClientProbe::end_tick(const sheaf::GameInstance& game, std::uint64_t received_bytes) {
    if (std::exchange(received_bytes_, received_bytes) != received_bytes || has_heard_callback_ ||
        !early_beginnings_.empty())
        oracle().end_client_tick(client_, reader_.world(game));
    has_heard_callback_ = false;
}

Oracle& ClientProbe::oracle() {
    has_heard_callback_ = true;
    for (auto& [object, view] : std::exchange(early_beginnings_, {})) {
        const Id level = opening_level_->net_guid().value;
        for (ObjectFacts& each : view.objects) {
            each.id |= level;
            if (each.outer != 0) each.outer |= level;
        }
        oracle_.lived(client_, LifeStep::began, object | level, view);
    }
    return oracle_;
}

void ClientProbe::lived(Piece& piece, LifeStep step) {
    if (step == LifeStep::began && piece.root().is_stable() && !piece.root().object().outer()->net_guid()) {
        opening_level_ = piece.root().object().outer();
        early_beginnings_.emplace_back(piece.id(), reader_.actor_of(piece));
        return;
    }
    const ActorFacts nothing;
    oracle().lived(client_, step, piece.id(), step <= LifeStep::began ? reader_.actor_of(piece) : nothing);
}

void ClientProbe::notified(Piece& piece, field::Index field, std::optional<std::uint64_t> previous) {
    tally_.add(Event::notifications_checked);
    oracle().notified(client_, piece.id(), field, previous, reader_.actor_of(piece));
}

void ClientProbe::ran(Piece& piece, Rpc /*rpc*/, std::uint32_t number) {
    tally_.add(Event::calls_run);
    oracle().client_ran(client_, number, piece.id(), reader_.actor_of(piece));
}

void ClientProbe::called(Piece& piece, Rpc rpc, const sheaf::Connection* /*addressee*/) {
    oracle_.client_called({.actor = piece.root().id(),
                           .object = piece.id(),
                           .is_reliable = is_reliable(rpc),
                           .clients = only(client_),
                           .is_assured = is_reliable(rpc) && piece.object().is_a<Ledger>()});
}

}  // namespace sim
