#include "server_host.hpp"

#include <sheaf/host/manager_tree.hpp>

namespace sheaf {

Server::Server(ServerOptions options) : Server(std::move(options), {}) {}

Server::Server(ServerOptions options, detail::HostWiring wiring)
    : host_(std::make_unique<detail::ServerHost>(std::move(options), std::move(wiring))) {}

Server::~Server() = default;

void Server::tick() {
    host_->tick();
}

void Server::wait_for_tick() {
    host_->wait_for_tick();
}

bool Server::is_tick_due() const {
    return host_->loop().is_tick_due();
}

void Server::set_paused(bool paused) {
    host_->set_paused(paused);
}

void Server::finish() {
    host_->finish();
}

void Server::stop() {
    host_->stop();
}

Result<void> Server::save() {
    return host_->save();
}

Result<void> Server::reload(const ModuleDefinition& rebuilt) {
    return host_->reload(rebuilt);
}

CommandAnswer Server::execute(std::string_view command) {
    return host_->execute(command);
}

bool Server::has_pending_answers() const {
    return host_->console_jobs().has_pending();
}

ServerState Server::state() const {
    return host_->state();
}

const std::optional<std::string>& Server::failure() const {
    return host_->failure();
}

std::uint64_t Server::tick_number() const {
    return host_->tick_number();
}

std::uint16_t Server::port() const {
    return host_->listeners().port;
}

const std::string& Server::websocket_url() const {
    return host_->listeners().websocket_url;
}

PublicKey Server::public_key() const {
    return host_->options().key->public_key();
}

bool Server::is_settled() const {
    return host_->sessions().find_unsettled() == nullptr;
}

Engine& Server::engine() const {
    return host_->engine();
}

GameInstance& Server::game() const {
    return host_->game();
}

World& Server::world() const {
    return *game().current_world();
}

ServerStats Server::stats() const {
    return host_->stats();
}

const WorkCounters& Server::counters() const {
    return host_->authority().counters();
}

std::string Server::dump_state() const {
    return host_->dump();
}

std::string Server::tree() const {
    return detail::manager_tree(engine());
}

std::shared_ptr<const detail::TraceBuffer> Server::trace_buffer() const {
    return host_->trace_buffer();
}

Signal<ServerState>& Server::state_changed() {
    return host_->state_changed;
}

void detail::ServerAccess::set_why_parser(Server& server, WhyParser parser) {
    server.host_->why_parser = std::move(parser);
}

void detail::ServerAccess::watch_times(Server& server, bool is_watched) {
    server.host_->profile().set_watched(is_watched);
}

detail::ManagerTimes detail::ServerAccess::times(const Server& server) {
    return server.host_->profile().times();
}

}  // namespace sheaf
