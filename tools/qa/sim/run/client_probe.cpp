#include "run/client_probe.hpp"

namespace sim {

void ClientProbe::tick(sheaf::Client& client) {
    ticking_ = &client;
    client.tick();
    ticking_ = nullptr;
    if (client.state() == sheaf::ClientState::disconnected || client.world() == nullptr) return;
    tell_early_callbacks();
    const std::uint64_t received_bytes = client.stats().received_bytes;
    if (std::exchange(received_bytes_, received_bytes) != received_bytes || has_heard_callback_)
        oracle_.end_client_tick(index_, reader_.world(*client.game()));
    has_heard_callback_ = false;
}

void ClientProbe::settled(const sheaf::GameInstance& game) {
    oracle_.settled(index_, reader_.world(game));
    for (const auto& [copy, world] : copies_) {
        if (copy.state() == sheaf::RefState::pending) oracle_.copy_is_pending(index_, world);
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
    if (level == nullptr || level->net_guid()) return oracle_.heard(index_, callback, view);
    opening_level_ = level;
    early_callbacks_.emplace_back(callback, view);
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
