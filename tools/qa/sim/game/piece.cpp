#include "game/piece.hpp"

#include "game/dice.hpp"
#include "game/rules.hpp"
#include "oracle/markers.hpp"

#include <sheaf/core/detail/net_view.hpp>

namespace sim {

std::uint64_t Witness::fresh_marker() {
    return make_marker(++markers_);
}

std::string Witness::fresh_text_marker() {
    const std::uint64_t marker = fresh_marker();
    std::string text(sizeof marker, '\0');
    for (std::size_t i = 0; i < text.size(); ++i) text[i] = static_cast<char>(marker >> (8 * i));
    return text;
}

std::uint64_t CachedDigest::of(const std::string& text) {
    if (marker_of(text) != marker_ || text.size() != size_) digest_ = digest_of(text);
    marker_ = marker_of(text);
    size_ = text.size();
    return digest_;
}

void Piece::learn_place() {
    if (sheaf::Object* outer = object_.outer(); outer != outer_ && outer != nullptr) {
        outer_ = outer;
        outer_piece_ = of(outer);
        if (outer_piece_ != nullptr) outer_piece_->learn_place();
    }
    if (object_.is_restored() && !std::exchange(has_restored_notes_, true)) read_restored_rules(*this);
    if (std::exchange(knows_place_, true)) return;
    witness_ = object_.find_subsystem<Witness>();
    const auto* actor = sheaf::cast<sheaf::Actor>(&object_);
    is_stable_ = actor != nullptr ? actor->is_placed() : sheaf::detail::NetView(object_).has_stable_name();
    if (outer_piece_ == nullptr && has_cargo() && object_.has_authority() && object_.is_replicated())
        witness_->callable.push_back(this);
}

void Piece::forget_place() {
    if (outer_piece_ != nullptr)
        std::erase(root().removed_parts, this);
    else if (Witness* witness = witness_.get())
        std::erase(witness->callable, this);
}

Piece* Piece::outer_piece() {
    learn_place();
    return outer_piece_;
}

Piece& Piece::root() {
    return outer_piece() != nullptr ? outer_piece_->root() : *this;
}

bool Piece::is_stable() {
    learn_place();
    return is_stable_;
}

Id Piece::id() {
    if (id_ != 0) return id_;
    if (!is_stable()) return id_ = object_.net_guid().value;
    const Id level = root().object_.outer()->net_guid().value;
    const Id id = outer_piece_ != nullptr
                      ? default_subobject_id(outer_piece_->id())
                      : placed_id(level, static_cast<unsigned>(std::stoul(object_.name().substr(1))));
    if (level != 0 || !root().is_stable_) id_ = id;
    return id;
}

bool Piece::is_intact() {
    if (is_stable() || object_.is_destroying()) return true;
    return object_.net_guid().value == id() &&
           (first_reference_.state() == sheaf::RefState::null || first_reference_.get() == &object_);
}

void Piece::note_unplacing() {
    id_ = 0;
    if (outer_piece() == nullptr) is_stable_ = false;
    if (*cargo.serial == 0U) *cargo.serial = witness_->fresh_serial();
}

Conditions Piece::conditions() {
    return outer_piece() != nullptr ? own_conditions | outer_piece_->conditions() : own_conditions;
}

void Piece::note_removal() {
    if (outer_piece() == nullptr || !object_.is_replicated() || root().object_.is_destroying() ||
        std::exchange(is_removed_, true))
        return;
    root().removed_parts.push_back(this);
}

void Piece::hear(Callback callback) {
    const Hook hook = callback.hook;
    // A class's default object is only ever freed.
    if (hook == Hook::freed && !knows_place_) return;
    learn_place();
    if (hook == Hook::began) first_reference_ = object_;
    if (hook == Hook::ownership_changed) was_told_of_owner = true;
    // What the level placed is left as the level has it, so that it can stay untouched.
    if (hook == Hook::began && object_.has_authority() && !(is_stable_ && root().is_stable_) && *cargo.serial == 0U) {
        *cargo.serial = witness_->fresh_serial();
        if (has_cargo()) *cargo.badge = witness_->fresh_text_marker();
    }
    if (hook == Hook::ended && object_.has_authority()) note_removal();

    Witness* witness = witness_.get();
    const auto react = [&] {
        if (witness == nullptr || !witness->react || !has_cargo()) return;
        ++witness->reactions;
        witness->react(*this, hook);
        --witness->reactions;
    };
    // The listener reads an object that is being freed last, since those are its last values.
    if (hook == Hook::freed) react();
    if (witness != nullptr && witness->listener != nullptr) witness->listener->heard(*this, callback);
    if (hook == Hook::freed) return forget_place();
    react();
}

void Piece::notify(field::Index field, std::optional<std::uint64_t> previous, std::optional<std::uint64_t> gain) {
    hear({.hook = Hook::notified, .field = field, .previous = previous, .gain = gain});
}

void Piece::run(Rpc rpc, const Parcel& parcel) {
    const bool is_server = object_.has_authority();
    // The server runs its own multicasts too.
    if (is_server && !is_for_server(rpc)) return hear({});
    if (rpc == Rpc::order) add_wrapping(*cargo.open);
    const Id about = id_of(parcel.about, false);
    hear({.hook = Hook::ran, .call = parcel.number, .about = about});
}

bool Piece::admit(const Parcel& parcel) {
    learn_place();
    witness_->listener->request_arrived(*this, parcel.number);
    return parcel.number % 7 != 3;
}

sheaf::Result<std::uint32_t> Piece::serve(const Parcel& parcel) {
    std::vector<Id> changed{root().id()};
    add_wrapping(*cargo.open);
    if (witness_->serve) witness_->serve(*this, changed);
    witness_->listener->request_ran(parcel.number, changed);
    if (parcel.number % 5 == 4) return sheaf::Error{std::string(sold_out) + std::to_string(parcel.number)};
    return parcel.number;
}

std::size_t player_of(const sheaf::Connection& connection) {
    if (connection.is_local()) return host;
    std::size_t client = 0;
    for (const char digit : std::string_view(connection.player_name()).substr(6))
        client = 10 * client + static_cast<std::size_t>(digit - '0');
    return client;
}

std::string player_name(std::size_t client) {
    return "client" + std::to_string(client);
}

Id id_of(const sheaf::Ref<sheaf::Object>& target, bool is_server) {
    switch (target.state()) {
        case sheaf::RefState::pending: return pending_target;
        case sheaf::RefState::gone: return is_server ? gone_target : 0;
        case sheaf::RefState::resolved: return Piece::of(target.get())->id();
        case sheaf::RefState::null: break;
    }
    return 0;
}

std::uint64_t marker_of(const std::string& text) {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < sizeof value && text.size() >= sizeof value; ++i)
        value |= std::uint64_t{static_cast<unsigned char>(text[i])} << (8 * i);
    return value;
}

std::uint64_t digest_of(const std::string& text) {
    return text.empty() || text.size() == sizeof(std::uint64_t) ? marker_of(text) : hash_bytes(text);
}

std::uint64_t digest_of(int key, const std::string& value) {
    return scramble(digest_of(value) + static_cast<std::uint64_t>(key) + 1);
}

std::uint64_t digest_of(const Crate& crate) {
    std::uint64_t digest = crate.label;
    for (const int weight : crate.weights) digest = scramble(digest + static_cast<std::uint64_t>(weight) + 1);
    return digest;
}

}  // namespace sim
