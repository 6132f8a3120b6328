// Writes and calls.

#include "game/director.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sim {

void Director::write_number(Piece& piece) {
    const Cargo& cargo = piece.cargo;
    if (dice_.one_in(3)) {
        // Out of range at times, and never half-way between two steps.
        *cargo.gauge = static_cast<float>(dice_.between(-100, 1100)) / 10;
        return;
    }
    // Steps of every size, since the wire has a form for each. They wrap at the ends of the type.
    const int reach = 1 << dice_.among({0, 1, 1, 2, 3, 5, 7, 10, 14, 20, 29});
    const auto step = static_cast<unsigned>(dice_.between(-reach, reach));
    *cargo.open = dice_.one_in(16)
                      ? dice_.among({0, 0, std::numeric_limits<int>::max(), std::numeric_limits<int>::min()})
                      : static_cast<int>(static_cast<unsigned>(cargo.open->get()) + step);
}

void Director::write(Piece& piece) {
    const Cargo& cargo = piece.cargo;
    const std::size_t choice = dice_.below(6);
    if (choice == 0 && cargo.secret != nullptr)
        *cargo.secret = dice_.one_in(8) ? 0 : witness_->fresh_marker();
    else if (choice == 1 && cargo.gossip != nullptr)
        *cargo.gossip = dice_.one_in(8) ? "" : witness_->fresh_text_marker();
    else if (choice == 2 && cargo.badge != nullptr)
        *cargo.badge = witness_->fresh_text_marker();
    else
        write_number(piece);
    tally_.add(Event::writes);
    if (piece.root().object().is_a<SlowRover>()) tally_.add(Event::capped_writes);
}

void Director::move(sheaf::Actor& actor) {
    const auto nudged = [&](float from, int reach) {
        return static_cast<float>(std::lround(from * 100) + dice_.between(-reach, reach)) / 100;
    };
    const int reach = dice_.among({1, 8, 30, 120, 1000});
    const sheaf::Vec3 from = actor.location;
    actor.location = dice_.one_in(12) ? anywhere() : sheaf::Vec3{nudged(from.x, reach), nudged(from.y, reach), from.z};
    if (dice_.one_in(4)) actor.rotation.edit().yaw = static_cast<float>(dice_.below(256)) * 360 / 256;
    if (dice_.one_in(8)) actor.velocity.edit().z = nudged(actor.velocity->z, reach);
    tally_.add(Event::moves);
}

void Director::stir_crowd() {
    for (const sheaf::Ref<sheaf::Actor>& member : crowd_) {
        auto* drone = sheaf::cast<Drone>(member.get());
        if (drone == nullptr || !dice_.percent(mix_.crowd_percent)) continue;
        move(*drone);
        if (dice_.one_in(6)) write(*drone);
        tally_.add(Event::crowd_writes);
    }
}

void Director::edit_container(Piece& piece) {
    auto& list = *piece.cargo.list;
    auto& plans = *piece.cargo.plans;
    const std::string item = std::to_string(dice_.below(100));
    const std::size_t index = dice_.below(list.size() + 1);
    const int key = dice_.between(0, 5);
    const std::size_t choice = dice_.below(40);
    if (choice < 10 || (choice < 22 && index == list.size())) {
        list.insert(index, item);
    } else if (choice < 17) {
        list.erase(index);
    } else if (choice < 22) {
        list.set(index, item);
    } else if (choice < 23) {
        // So many at one place that the array must renumber, and then so many gone that their record is cut short.
        for (int count = list.size() < 50 ? dice_.between(20, 90) : 0; count > 0; --count) list.insert(index, item);
        if (dice_.one_in(2)) list.erase_if([&](const std::string& /*each*/) { return !dice_.one_in(10); });
    } else if (choice < 25) {
        list.assign(std::vector<std::string>(dice_.below(3), item));
    } else if (choice < 33) {
        plans.set(key, witness_->fresh_text_marker());
    } else if (choice < 39) {
        plans.erase(key);
    } else {
        plans.clear();
    }
    tally_.add(Event::container_edits);
}

std::string Director::any_text(std::size_t size) {
    // No two packets' worth are alike, so parts that are joined in the wrong order show.
    std::string text(size, '.');
    for (std::size_t i = 0; i < size; i += 64) text[i] = static_cast<char>('a' + dice_.below(26));
    return text;
}

void Director::write_large(Piece& piece) {
    // Sizes close to a packet's are where splitting can be off by one.
    const std::size_t size = dice_.one_in(3) ? 1200 + dice_.below(200) : dice_.below(mix_.largest_value);
    *piece.cargo.bulk = dice_.one_in(4) ? "" : any_text(size);
    if (piece.cargo.bulk->get().size() > 1372) tally_.add(Event::large_values);
}

sheaf::CallResult Director::call(Piece& piece, Rpc rpc, std::size_t padding, sheaf::Connection* addressee) {
    Listener& listener = *witness_->listener;
    const sheaf::CallResult result = piece.send(rpc, listener.next_call(), any_text(padding), addressee);
    if (result == sheaf::CallResult::full) tally_.add(Event::full_queues);
    if (result != sheaf::CallResult::queued) return result;
    listener.called(piece, rpc, addressee);
    tally_.add(piece.object().has_authority() ? Event::calls_to_clients : Event::calls_to_server);
    return result;
}

void Director::call_clients(Piece& piece) {
    const Rpc rpc = dice_.among({Rpc::announce, Rpc::announce, Rpc::announce, Rpc::flash, Rpc::confide});
    const bool has_owner = piece.root().object().is_a<sheaf::Actor>();
    sheaf::Connection* addressee = dice_.one_in(5) || (rpc == Rpc::confide && !has_owner) ? any_connection() : nullptr;
    if (rpc == Rpc::confide && !has_owner && addressee == nullptr) return;
    // Without a change in the same tick, a call that ran too early would look no different.
    if (dice_.one_in(2)) write_number(piece);
    call(piece, rpc, dice_.one_in(30) ? dice_.below(std::min<std::size_t>(mix_.largest_value, 5000)) : 0, addressee);
}

void Director::flood(Piece& piece) {
    const Rpc rpc = dice_.one_in(2) ? Rpc::announce : Rpc::flash;
    int count = rpc == Rpc::flash ? 270 : dice_.one_in(100) ? 8300 : 60;
    while (count-- > 0 && call(piece, rpc, 0) == sheaf::CallResult::queued) {
    }
}

void Director::play_client(sheaf::GameInstance& game) {
    if (!dice_.percent(mix_.client_call_percent)) return;
    enter(game);
    Piece* piece = dice_.one_in(2) ? game.subsystem<Ledger>() : any_laden_piece();
    if (piece == nullptr) return;
    const Rpc rpc = dice_.among({Rpc::order, Rpc::petition, Rpc::petition, Rpc::murmur});
    call(*piece, rpc, dice_.one_in(12) ? dice_.below(4000) : 0);
}

}  // namespace sim
