#include "rehearsal.hpp"

#include "scene/final_check.hpp"
#include "scene/game.hpp"

#include <sheaf/host/host_loop.hpp>
#include <sheaf/net/detail/impaired_transport.hpp>
#include <sheaf/net/detail/secure_transport.hpp>

#include <algorithm>
#include <stdexcept>

namespace sheaf::bench {
namespace {

void log_nothing(LogLevel /*level*/, std::string_view /*message*/) {}

}  // namespace

Rehearsal::Rehearsal(const Scene& scene, const LinkSpec& link) : scene_(scene), link_(link) {
    scene.validate();
    server_.emplace(ServerOptions{.modules = modules_of(scene), .log_sink = log_nothing},
                    wire(network_.listen(), true));
    stage_.emplace(scene, *server_);
    rest(1);
    for (std::uint32_t index = 0; index < scene.clients; ++index) {
        Client& client = clients_.emplace_back(
            ClientOptions{.modules = modules_of(scene), .player_name = player_name_of(index), .log_sink = log_nothing},
            wire(network_.connect(), false));
        starts_.push_back(client.game_started().subscribe(
            [this](GameInstance& game) { game.subsystem<UpdateWatch>()->on_update = [this] { ++cost_.updates; }; }));
    }
    join_cost_ = settle();
}

detail::HostWiring Rehearsal::wire(std::unique_ptr<detail::Transport> transport, bool is_server) {
    // The meter comes before the losses, so that they are paid for.
    if (link_ != LinkSpec{}) transport = detail::impair(std::move(transport), link_, network_.client_count());
    transport = std::make_unique<MeteredTransport>(std::move(transport), is_server ? server_wire_ : client_wire_);
    const detail::SecureSettings settings{.version = detail::protocol_version};
    return {.transport = is_server ? detail::secure_server(std::move(transport), SecretKey::generate(), settings)
                                   : detail::secure_client(std::move(transport),
                                                           std::make_shared<std::optional<PublicKey>>(), settings),
            .clock = [this] { return detail::NetTime(static_cast<double>(steps_) / ticks_per_second); }};
}

void Rehearsal::step(bool moves) {
    ++steps_;
    const std::uint64_t before_server = allocations_so_far();
    if (moves) stage_->move();
    server_->tick();
    const std::uint64_t before_clients = allocations_so_far();
    for (Client& client : clients_) client.tick();
    cost_.server_allocations += before_clients - before_server;
    cost_.client_allocations += allocations_so_far() - before_clients;
}

void Rehearsal::set_paused(bool is_paused) {
    server_->set_paused(is_paused);
    for (Client& client : clients_) client.set_paused(is_paused);
}

Cost Rehearsal::take_cost() {
    Cost cost = std::exchange(cost_, {});
    const WireTally sent = std::exchange(server_wire_, {});
    cost.datagrams = sent.datagrams;
    cost.bytes = sent.bytes;
    cost.server_allocations -= sent.allocations;
    cost.client_allocations -= std::exchange(client_wire_, {}).allocations;
    const WorkCounters before = std::exchange(work_taken_, server_->counters());
    for (const auto counter : {&WorkCounters::actors_visited, &WorkCounters::encodes, &WorkCounters::channels_visited,
                               &WorkCounters::relevance_checks, &WorkCounters::bunches_sent}) {
        cost.work.*counter = work_taken_.*counter - before.*counter;
    }
    return cost;
}

Cost Rehearsal::play(std::uint32_t ticks) {
    for (; ticks > 0; --ticks) step(true);
    return take_cost();
}

Cost Rehearsal::rest(std::uint32_t ticks) {
    for (; ticks > 0; --ticks) step(false);
    return take_cost();
}

Cost Rehearsal::settle() {
    // Inputs flow on every tick unless the game is paused.
    set_paused(scene_.has_managers);
    for (int left = 60 * ticks_per_second; left > 0; --left) {
        step(false);
        if (!server_->is_settled() || !std::ranges::all_of(clients_, &Client::is_settled)) continue;
        set_paused(false);
        return take_cost();
    }
    throw std::runtime_error("the scene did not settle in a minute of game time");
}

std::string Rehearsal::find_fault() {
    settle();
    const FinalCheck check(scene_, stage_->ticks_moved());
    for (std::uint32_t client = 0; client < scene_.clients; ++client) {
        if (const auto fault = check.find_fault(client, world_of(client))) return *fault;
    }
    return "";
}

Cost steady_cost(const Scene& scene, const LinkSpec& link) {
    Rehearsal rehearsal(scene, link);
    rehearsal.play(60);
    const Cost cost = rehearsal.play(60);
    if (const std::string fault = rehearsal.find_fault(); !fault.empty()) throw std::runtime_error(fault);
    return cost;
}

Scene with_clients(std::string_view name, std::uint32_t clients) {
    Scene scene = scene_named(name);
    scene.clients = clients;
    return scene;
}

}  // namespace sheaf::bench
