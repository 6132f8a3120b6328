#include "client_host.hpp"

#include <sheaf/host/manager_tree.hpp>

namespace sheaf {

Client::Client(ClientOptions options) : Client(std::move(options), {}) {}

Client::Client(ClientOptions options, detail::HostWiring wiring)
    : host_(std::make_unique<detail::ClientHost>(std::move(options), std::move(wiring))) {}

Client::~Client() = default;

void Client::tick() {
    host_->tick(std::nullopt);
}

void Client::tick(Seconds delta) {
    host_->tick(delta);
}

void Client::wait_for_tick() {
    host_->wait_for_tick();
}

void Client::set_paused(bool paused) {
    host_->set_paused(paused);
}

void Client::leave() {
    host_->leave();
}

ClientState Client::state() const {
    return host_->state();
}

const std::optional<Disconnection>& Client::disconnection() const {
    return host_->disconnection();
}

const std::string& Client::player_name() const {
    return host_->options().player_name;
}

std::uint32_t Client::connection_id() const {
    return host_->connection_id();
}

std::uint64_t Client::server_tick() const {
    return host_->proxy() != nullptr ? host_->proxy()->server_tick() : 0;
}

ConnectionStats Client::stats() const {
    return host_->proxy() != nullptr ? host_->proxy()->stats() : ConnectionStats{};
}

WorkCounters Client::counters() const {
    return {.references_visited = host_->proxy() != nullptr ? host_->proxy()->references_visited() : 0};
}

bool Client::is_settled() const {
    return state() == ClientState::connected && game()->has_first_view() && !game()->is_reconnecting() &&
           host_->proxy()->is_settled() && host_->has_settled_logins();
}

Engine& Client::engine() const {
    return host_->engine();
}

GameInstance* Client::game() const {
    return engine().game();
}

World* Client::world() const {
    return game() != nullptr ? game()->current_world() : nullptr;
}

std::string Client::dump_state() const {
    return host_->dump();
}

std::string Client::tree() const {
    return detail::manager_tree(engine());
}

Signal<GameInstance&>& Client::game_started() {
    return host_->game_started;
}

Signal<ClientState>& Client::state_changed() {
    return host_->state_changed;
}

}  // namespace sheaf
