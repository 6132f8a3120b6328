#include "run/client_probe.hpp"

namespace sim {

void ClientProbe::tick(sheaf::Client& client) {
    ticking_ = &client;
    client.tick();
    ticking_ = nullptr;
    if (client.state() == sheaf::ClientState::disconnected || client.world() == nullptr) return;
    tell_early_callbacks();
    for (const sheaf::Level* level : client.world()->levels()) {
        if (level->is_added()) oracle_.levels().holds(index_, level->net_guid().value);
    }
    const std::uint64_t received_bytes = client.stats().received_bytes;
    if (std::exchange(received_bytes_, received_bytes) != received_bytes || has_heard_callback_)
        oracle_.end_client_tick(index_, reader_.world(*client.game()));
    has_heard_callback_ = false;
}

void ClientProbe::settled(const sheaf::GameInstance& game) {
    oracle_.settled(index_, reader_.world(game));
    oracle_.levels().settled(index_, levels_of(*game.current_world()));
    for (const auto& [copy, world] : copies_) {
        if (copy.state() == sheaf::RefState::pending)
            oracle_.copy_is_pending(index_, world, copy.anchor().get()->guid.value);
    }
}

void ClientProbe::tell_early_callbacks() {
    const Id level = opening_level_ ? opening_level_->net_guid().value : 0;
    if (level == 0) return;
    const auto complete = [&](ObjectFacts& object) {
        object.id |= level;
        if (object.outer != 0) object.outer |= level;
    };
    for (auto& [callback, view] : std::exchange(early_callbacks_, {})) {
        complete(callback.object);
        std::ranges::for_each(view.objects, complete);
        oracle_.heard(index_, callback, view);
    }
}

void ClientProbe::copy_references(const Cargo& cargo) {
    constexpr std::size_t most_copies = 32;
    if (cargo.target == nullptr || cargo.target->get().state() == sheaf::RefState::null) return;
    if (!copies_.empty() && copies_.back().first == cargo.target->get()) return;
    if (copies_.size() == most_copies) copies_.pop_front();
    copies_.emplace_back(cargo.target->get(), oracle_.world());
}

void ClientProbe::heard(Piece& piece, Callback callback) {
    has_heard_callback_ = true;
    if (callback.hook == Hook::notified) tally_.add(Event::notifications_checked);
    if (callback.hook == Hook::ran) tally_.add(Event::calls_run);
    tell_early_callbacks();
    if (callback.hook == Hook::freed) {
        callback.object.id = piece.id();
        return oracle_.heard(index_, callback, {});
    }
    copy_references(piece.cargo);
    const ActorFacts& view = reader_.actor_of(piece);
    const ObjectFacts* listed = view.find(piece.id());
    callback.object = listed != nullptr ? *listed : facts_of(piece);
    callback.update = ticking_ != nullptr ? ticking_->stats().received_bytes : 0;
    sheaf::Object* level = piece.root().is_stable() ? piece.root().object().outer() : nullptr;
    if (level != nullptr && !level->net_guid()) {
        opening_level_ = level;
        early_callbacks_.emplace_back(callback, view);
        return;
    }
    oracle_.heard(index_, callback, view);
    const bool tells_of_change = callback.hook == Hook::notified || callback.hook == Hook::ran;
    if (tells_of_change && oracle_.ties().is_open(index_, view.id()))
        oracle_.ties().check(index_, reader_.world(*piece.object().engine().game()), TieCheck::When::in_callback);
}

void ClientProbe::request(Piece& piece, const Parcel& parcel) {
    Parcel numbered = parcel;
    numbered.number = oracle_.requests().next_number();
    const sheaf::PendingAnswer<std::uint32_t> answer = piece.ask(numbered).value();
    // A placed object's id is complete only now, if this is the first call in a new level.
    oracle_.requests().made(index_, piece.id());
    const auto tell = [this, number = numbered.number](const auto& result) { answered(number, result); };
    answer.then(*piece.object().engine().subsystem<Witness>(), tell);
}

void ClientProbe::answered(std::uint32_t number, const sheaf::Result<std::uint32_t>& result) {
    const std::string& error = result.error();
    const auto says = [&](std::string_view words) { return error.find(words) != std::string::npos; };
    Answer answer{Answer::Kind::result, result ? *result : 0, result ? "with a result" : error};
    if (error.starts_with(sold_out))
        answer.number = static_cast<std::uint32_t>(std::stoul(error.substr(sold_out.size())));
    else if (says("the connection ended") && observed->state() == sheaf::ClientState::disconnected)
        answer.kind = Answer::Kind::cut_off;
    else if (says("does not exist") || says("does not see"))
        answer.kind = Answer::Kind::unseen;
    else if (!result)
        answer.kind = Answer::Kind::declined;
    const sheaf::GameInstance* game = observed->game();
    const bool needs_world = answer.kind == Answer::Kind::result && game != nullptr;
    oracle_.answered(index_, number, answer, needs_world ? reader_.world(*game) : std::span<const ActorFacts>());
}

sheaf::CallResult ClientProbe::call(Piece& piece, Rpc rpc, Parcel parcel, sheaf::Connection* /*addressee*/) {
    parcel.number = oracle_.calls_to_server().next_number();
    const sheaf::CallResult result = piece.send(rpc, parcel, nullptr);
    if (has_left && result != sheaf::CallResult::refused)
        oracle_.report(5, player_name(index_) + " has left, and a call of its own was not refused");
    if (result != sheaf::CallResult::queued) return result;
    const bool needs_owner = rpc == Rpc::order && piece.root().object().is_a<sheaf::Actor>();
    oracle_.calls_to_server().called({piece.root().id(), piece.id(), is_reliable(rpc), only(index_),
                                      id_of(parcel.about, false), needs_owner ? if_owner : Conditions{0}});
    return result;
}

}  // namespace sim
