#include "session/sides.hpp"
#include "game/content.hpp"
#include "target.hpp"

#include <sheaf/readers/json_reader.hpp>

#include <utility>

namespace sheaf::fuzz {
namespace {

template <class Options>
Options with_the_game(Options options) {
    options.modules = {depot_module()};
    options.content_dirs = {content_folder().root()};
    options.levels = made_levels();
    options.log_sink = discard_log;
    return options;
}

}  // namespace

detail::HostWiring Side::wiring(std::unique_ptr<detail::Transport> transport) {
    const double tick_rate = ServerOptions().tick_rate;
    return {.transport = std::move(transport),
            .clock = [this, tick_rate] { return detail::NetTime(static_cast<double>(steps_) / tick_rate); },
            .trace = is_traced_ ? &trace_ : nullptr};
}

void Side::check_records(const Engine& engine) const {
    const std::string& breach = engine.subsystem<Witness>()->breach;
    require(breach.empty(), breach);
    for (const std::string& line : trace()) {
        std::string error;
        if (!detail::parse_json(line, error)) require(false, "the trace holds a line that is not JSON: " + error);
    }
}

ServerSide::ServerSide(ServerOptions options, bool is_traced)
    : Side(NetRole::authority, is_traced), server(with_the_game(std::move(options)), wiring(network.listen())) {
    server.game().logged_in.subscribe(server.game(), [this](Connection& player) {
        if (Actor* own = server.world().level().find_placed(player.player_name())) own->set_owning_connection(&player);
    });
}

void ServerSide::step() {
    ++steps_;
    server.tick();
}

ClientSide::ClientSide(const std::string& name, detail::MemoryNetwork& network, bool is_traced)
    : Side(NetRole::proxy, is_traced),
      client(with_the_game(ClientOptions{.player_name = name}), wiring(network.connect())) {}

void ClientSide::step() {
    ++steps_;
    client.tick();
}

void ClientSide::check() const {
    check_records(client.engine());
    if (const std::optional<Disconnection>& end = client.disconnection()) {
        require(printable(end->reason) == end->reason, "the reason for a disconnection holds a control character");
    }
}

void log_in_secondaries(GameInstance& game) {
    game.log_in_local_player({.player_name = "cy", .login = {{"seat", "left"}}});
    game.log_in_local_player({.player_name = "di"});
}

Crate& crate_named(const World& world, std::string_view name) {
    return *Ref<Crate>(cast<Crate>(world.level().find_placed(name)));
}

}  // namespace sheaf::fuzz
