#include "game/client_director.hpp"

#include "game/value_actions.hpp"

namespace sim {

ClientDirector::ClientDirector(sheaf::GameInstance& game, std::uint64_t seed, const Mix& mix, Tally& tally,
                               Powers powers)
    : stage_(game, seed, mix, tally), powers_(std::move(powers)) {
    stage_.witness.react = [this](Piece& piece, Hook hook) { react(piece, hook); };
}

void ClientDirector::take_turn() {
    if (stage_.dice.percent(stage_.mix.client_call_percent)) call_server();
    if (stage_.dice.percent(stage_.mix.request_percent)) {
        if (Piece* piece = stage_.any_piece_with_cargo()) request(*piece);
    }
    if (stage_.mix.game_mode.empty() || !stage_.dice.one_in(4)) return;
    for (Runner* runner : stage_.world().actors<Runner>()) {
        if (!runner->is_locally_owned()) continue;
        runner->set_input(Steering{stage_.dice.among({0, 1, -3, 20, -150})});
        if (stage_.mix.has_motion && stage_.dice.one_in(2))
            runner->press_input(&Steering::shot, stage_.witness.fresh_serial());
        stage_.tally.add(Event::inputs);
    }
}

void ClientDirector::call_server() {
    Piece* piece = stage_.dice.one_in(4) ? stage_.game.subsystem<Ledger>() : stage_.any_piece_with_cargo();
    if (piece != nullptr) call_server(*piece, stage_.dice.one_in(3) ? stage_.any_target() : nullptr);
}

void ClientDirector::call_server(Piece& piece, const sheaf::Ref<sheaf::Object>& about) {
    Dice& dice = stage_.dice;
    if (stage_.mix.request_percent > 0 && dice.one_in(3)) return request(piece);
    const Rpc rpc = dice.among({Rpc::order, Rpc::petition, Rpc::petition, Rpc::murmur});
    actions::call(stage_, piece, rpc,
                  {.about = about, .padding = stage_.any_text(dice.one_in(12) ? dice.below(4000) : 0)});
}

void ClientDirector::request(Piece& piece) {
    const std::size_t padding = stage_.dice.one_in(12) ? stage_.dice.below(4000) : 0;
    stage_.witness.listener->request(piece, {.padding = stage_.any_text(padding)});
    stage_.tally.add(Event::requests);
}

void ClientDirector::react(Piece& piece, Hook hook) {
    Dice& dice = stage_.dice;
    // A client runs many more callbacks than the server does, but few of them are a placed actor's begin of play.
    const bool is_opening = hook == Hook::began && piece.root().is_stable();
    if (!is_playing || !dice.percent(stage_.mix.reaction_percent) || !(is_opening || dice.one_in(4))) return;
    stage_.tally.add(Event::client_reactions);
    if (stage_.mix.tries_forbidden && dice.one_in(4)) return try_forbidden(stage_, powers_.tick_client);
    // As an object is freed, its world may be gone.
    if (hook == Hook::freed || !dice.one_in(4)) {
        call_server(piece, nullptr);
    } else if (dice.one_in(2)) {
        call_server();
    } else {
        stage_.world().spawn<sheaf::Actor>().destroy();
    }
    if (dice.one_in(100)) powers_.leave();
}

}  // namespace sim
