#include "game/value_actions.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sim::actions {
namespace {

void write_number(Dice& dice, const Cargo& cargo) {
    if (dice.one_in(3)) {
        // Out of range at times, and never half-way between two steps.
        *cargo.gauge = static_cast<float>(dice.between(-100, 1100)) / 10;
        return;
    }
    // Steps of every size, since the wire has a form for each.
    const int reach = 1 << dice.among({0, 1, 1, 2, 3, 5, 7, 10, 14, 20, 29});
    const int step = dice.between(-reach, reach);
    if (dice.one_in(16))
        *cargo.open = dice.among({0, 0, std::numeric_limits<int>::max(), std::numeric_limits<int>::min()});
    else
        add_wrapping(*cargo.open, step);
}

}  // namespace

void write(Stage& stage, Piece& piece) {
    Dice& dice = stage.dice;
    const Cargo& cargo = piece.cargo;
    const std::size_t choice = dice.below(stage.mix.has_named_groups ? 9 : 7);
    if (choice == 0 && cargo.secret != nullptr) {
        *cargo.secret = dice.one_in(8) ? 0 : stage.witness.fresh_marker();
    } else if (choice == 1 && piece.has_cargo()) {
        *cargo.gossip = dice.one_in(8) ? "" : stage.witness.fresh_text_marker();
    } else if (choice == 2 && piece.has_cargo()) {
        *cargo.badge = stage.witness.fresh_text_marker();
    } else if (choice == 3 && piece.has_cargo()) {
        Crate& crate = cargo.crate->edit();
        crate.label = stage.witness.fresh_marker();
        const int weight = dice.between(-9, 9);
        crate.weights.resize(dice.below(4), weight);
        stage.tally.add(Event::struct_writes);
    } else if (choice >= 7 && piece.has_cargo()) {
        *(choice == 7 ? cargo.rumour : cargo.creed) = dice.one_in(8) ? 0 : stage.witness.fresh_marker();
    } else {
        write_number(dice, cargo);
    }
    stage.tally.add(Event::writes);
    if (piece.root().object().is_a<SlowRover>()) stage.tally.add(Event::capped_writes);
}

void move(Stage& stage, sheaf::Actor& actor) {
    Dice& dice = stage.dice;
    const auto nudged = [&](float from, int reach) {
        return static_cast<float>(std::lround(from * 100) + dice.between(-reach, reach)) / 100;
    };
    const int reach = dice.among({1, 8, 30, 120, 1000});
    const sheaf::Vec3 from = actor.location;
    actor.location =
        dice.one_in(12) ? stage.anywhere() : sheaf::Vec3{nudged(from.x, reach), nudged(from.y, reach), from.z};
    if (dice.one_in(4)) actor.rotation.edit().yaw = static_cast<float>(dice.below(256)) * 360 / 256;
    if (dice.one_in(8)) actor.velocity.edit().z = nudged(actor.velocity->z, reach);
    stage.tally.add(Event::moves);
}

void edit_container(Stage& stage, Piece& piece) {
    Dice& dice = stage.dice;
    auto& list = *piece.cargo.list;
    auto& plans = *piece.cargo.plans;
    const std::string item = std::to_string(dice.below(100));
    const std::size_t index = dice.below(list.size() + 1);
    const int key = dice.between(0, 5);
    const std::size_t choice = dice.below(40);
    if (choice < 10 || (choice < 22 && index == list.size())) {
        list.insert(index, item);
    } else if (choice < 17) {
        list.erase(index);
    } else if (choice < 22) {
        list.set(index, item);
    } else if (choice < 23) {
        // Inserts enough at one index to make the array renumber, then removes enough to truncate its removal history.
        for (int count = list.size() < 50 ? dice.between(20, 90) : 0; count > 0; --count) list.insert(index, item);
        if (dice.one_in(2)) list.erase_if([&](const std::string& /*each*/) { return !dice.one_in(10); });
    } else if (choice < 25) {
        list.assign(std::vector<std::string>(dice.below(3), item));
    } else if (choice < 33) {
        plans.set(key, stage.witness.fresh_text_marker());
    } else if (choice < 39) {
        plans.erase(key);
    } else {
        plans.clear();
    }
    stage.tally.add(Event::container_edits);
}

void refer(Stage& stage, Piece& piece) {
    const sheaf::Ref<sheaf::Object> target = stage.any_target();
    auto& allies = *piece.cargo.allies;
    const std::size_t index = stage.dice.below(allies.size() + 1);
    const std::size_t choice = stage.dice.below(8);
    if (choice < 3)
        *piece.cargo.target = target;
    else if (choice < 4)
        piece.cargo.crate->edit().target = target;
    else if (choice < 7 && allies.size() < field::count - field::first_ally)
        allies.insert(index, target);
    else if (choice < 6 && index < allies.size())
        allies.set(index, target);
    else if (index < allies.size())
        allies.erase(index);
    stage.tally.add(Event::reference_writes);
}

void write_large(Stage& stage, Piece& piece) {
    Dice& dice = stage.dice;
    // Sizes close to a packet's are where splitting can be off by one.
    const std::size_t size = dice.one_in(3) ? 1200 + dice.below(200) : 16 + dice.below(stage.mix.largest_value);
    std::string text = dice.one_in(4) ? "" : stage.any_text(size);
    // Every packet that carries a part of it then holds a marker.
    const std::string marker = stage.witness.fresh_text_marker();
    for (std::size_t at = 0; at + marker.size() <= text.size(); at += 250) text.replace(at, marker.size(), marker);
    if (text.size() > 1372) stage.tally.add(Event::large_values);
    *(dice.one_in(3) ? piece.cargo.vault : piece.cargo.bulk) = std::move(text);
}

sheaf::CallResult call(Stage& stage, Piece& piece, Rpc rpc, Parcel parcel, sheaf::Connection* addressee) {
    const sheaf::CallResult result = stage.witness.listener->call(piece, rpc, std::move(parcel), addressee);
    if (result == sheaf::CallResult::full) stage.tally.add(Event::full_queues);
    if (result == sheaf::CallResult::queued)
        stage.tally.add(is_for_server(rpc) ? Event::calls_to_server : Event::calls_to_clients);
    return result;
}

void call_clients(Stage& stage, Piece& piece, const sheaf::Ref<sheaf::Object>& about) {
    Dice& dice = stage.dice;
    const Rpc rpc = dice.among({Rpc::announce, Rpc::announce, Rpc::announce, Rpc::flash, Rpc::confide});
    const bool has_owner = piece.root().object().is_a<sheaf::Actor>();
    sheaf::Connection* addressee =
        dice.one_in(5) || (rpc == Rpc::confide && !has_owner) ? stage.any_connection() : nullptr;
    if (rpc == Rpc::confide && !has_owner && addressee == nullptr) return;
    // Without a change in the same tick, a call that ran too early would look no different.
    if (dice.one_in(2)) write_number(dice, piece.cargo);
    const std::size_t padding = dice.one_in(30) ? dice.below(std::min<std::size_t>(stage.mix.largest_value, 5000)) : 0;
    call(stage, piece, rpc, {.about = about, .padding = stage.any_text(padding)}, addressee);
}

void flood(Stage& stage, Piece& piece) {
    const Rpc rpc = stage.dice.one_in(2) ? Rpc::announce : Rpc::flash;
    int count = rpc == Rpc::flash ? 270 : stage.dice.one_in(100) ? 8300 : 60;
    while (count-- > 0 && call(stage, piece, rpc) == sheaf::CallResult::queued) {
    }
}

}  // namespace sim::actions
