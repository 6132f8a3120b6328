#include "game/piece.hpp"

#include "game/dice.hpp"
#include "oracle/likeness.hpp"
#include "oracle/markers.hpp"

#include <functional>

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

void Piece::learn_place() {
    if (std::exchange(knows_place_, true)) return;
    outer_piece_ = of(object_.outer());
    witness_ = object_.find_subsystem<Witness>();
    const auto* actor = sheaf::cast<sheaf::Actor>(&object_);
    is_stable_ = actor != nullptr ? actor->is_placed() : object_.outer()->find_inner("BuiltIn") == &object_;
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
    const Id id = outer_piece_ != nullptr ? default_subobject_id(outer_piece_->id())
                                          : placed_id(level, static_cast<unsigned>(object_.name().back() - '0'));
    if (level != 0 || !root().is_stable_) id_ = id;
    return id;
}

Conditions Piece::conditions() {
    return outer_piece() != nullptr ? own_conditions | outer_piece_->conditions() : own_conditions;
}

std::uint64_t Piece::bulk_digest() {
    const std::string& bulk = *cargo.bulk;
    if (bulk != digested_bulk_) bulk_digest_ = digest_of(digested_bulk_ = bulk);
    return bulk_digest_;
}

Listener* Piece::listener() {
    const Witness* witness = witness_.get();
    return witness != nullptr ? witness->listener : nullptr;
}

void Piece::live(LifeStep step) {
    // A class's default object is only ever freed.
    if (step != LifeStep::freed) learn_place();
    // What the level placed is left as the level has it, so that it can stay untouched.
    if (step == LifeStep::began && object_.has_authority() && !(is_stable_ && root().is_stable_)) {
        *cargo.serial = witness_->fresh_serial();
        if (cargo.badge != nullptr) *cargo.badge = witness_->fresh_text_marker();
    }
    if (Listener* hearer = listener()) hearer->lived(*this, step);
}

void Piece::notify(field::Index field, std::optional<std::uint64_t> previous) {
    learn_place();
    if (Listener* hearer = listener()) hearer->notified(*this, field, previous);
}

void Piece::run(Rpc rpc, std::uint32_t number) {
    learn_place();
    if (Listener* hearer = listener()) hearer->ran(*this, rpc, number);
    if (rpc == Rpc::order) ++*cargo.open;
}

std::optional<std::size_t> client_of(const sheaf::Connection* connection) {
    if (connection == nullptr || connection->is_local()) return std::nullopt;
    const std::string& name = connection->player_name();
    std::size_t client = 0;
    for (const char digit : std::string_view(name).substr(6))
        client = 10 * client + static_cast<std::size_t>(digit - '0');
    return client;
}

std::string player_name(std::size_t client) {
    return "client" + std::to_string(client);
}

std::uint64_t digest_of(const std::string& text) {
    if (text.size() != sizeof(std::uint64_t)) return text.empty() ? 0 : std::hash<std::string>()(text);
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < sizeof value; ++i)
        value |= std::uint64_t{static_cast<unsigned char>(text[i])} << (8 * i);
    return value;
}

std::uint64_t digest_of(int key, const std::string& value) {
    return scramble(digest_of(value) + static_cast<std::uint64_t>(key) + 1);
}

}  // namespace sim
