#include "classes/class_match.hpp"

#include "classes/specimens.hpp"
#include "scene/stage.hpp"

#include <fmt/format.h>

#include <unordered_map>

namespace sheaf::bench {

ClassMatch::ClassMatch(ClassRow row)
    : row_(std::move(row)),
      script_(row_.scene),
      match_(
          {.modules = {walkers_module(), specimens_module()}, .trace = false, .configure_server = [&](auto& options) {
               options.max_clients = std::max<std::size_t>(options.max_clients, row_.scene.clients);
           }}) {
    const Scene& scene = row_.scene;
    for (std::uint32_t client = 0; client < scene.clients; ++client) {
        clients_.push_back(&match_.join(player_name_of(client), {.link = scene.link_of(client)}));
    }
    for (std::uint32_t actor = 0; actor < scene.actors; ++actor) {
        specimens_.push_back(spawn_next());
        if (row_.has_owners) specimens_.back()->set_owning_connection(&clients_[actor % scene.clients]->connection());
    }
    match_.settle();
}

Specimen* ClassMatch::spawn_next() {
    return &row_.spawn(match_.world(), script_.initial_state(spawned_++));
}

void ClassMatch::tick_server() {
    const std::span<const Move> moves = script_.next_moves();
    if (row_.replaces_actors) {
        for (std::size_t pair = 0; pair < moves.size(); ++pair) {
            Specimen*& oldest = specimens_[spawned_ % specimens_.size()];
            oldest->destroy();
            oldest = spawn_next();
        }
    } else {
        for (const Move& move : moves) specimens_[move.actor]->change(move, script_);
    }
    match_.step_server();
}

void ClassMatch::tick_clients() {
    // `MatchClient::step` would let time pass again for each.
    for (const testing::MatchClient* each : clients_) each->client().tick();
}

std::optional<std::string> ClassMatch::find_fault() {
    match_.settle();
    for (const testing::MatchClient* client : clients_) {
        std::unordered_map<std::string_view, const Specimen*> copies;
        const std::vector<Specimen*> held = client->world().actors<Specimen>();
        for (const Specimen* copy : held) copies.emplace(copy->nickname.get(), copy);
        const std::string who = fmt::format("in the row {}, client {}", row_.name, client->name());
        if (held.size() != specimens_.size()) {
            return fmt::format("{} holds {} actors, and not {}", who, held.size(), specimens_.size());
        }
        const Connection& viewer = client->connection();
        for (const Specimen* specimen : specimens_) {
            const std::string& name = specimen->nickname;
            const auto copy = copies.find(name);
            if (copy == copies.end()) return fmt::format("{} lacks actor {}", who, name);
            if (copy->second->values(nullptr) != specimen->values(&viewer)) {
                return fmt::format("{} differs from the server in actor {}", who, name);
            }
        }
    }
    return std::nullopt;
}

}  // namespace sheaf::bench
