#include "run/light_client.hpp"
#include "run/meter.hpp"
#include "run/sheaf_sides.hpp"
#include "scene/final_check.hpp"
#include "scene/game.hpp"
#include "scene/stage.hpp"

#include <sheaf/client/client.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <stdexcept>
#include <thread>

namespace sheaf::bench {
namespace {

/// All clients share one thread, so receiving every client's initial state in one round would exceed their time-outs.
constexpr double most_actors_arriving = 250'000;
constexpr double most_clients_joining = 100;

/// Every client of a run.
class Crowd {
public:
    Crowd(const Plan& plan, Board& board, std::uint16_t port) : plan_(plan), board_(board), port_(port) {}

    void admit_more() {
        const double at_once =
            std::clamp(most_actors_arriving / plan_.scene.actors_in_view(), 1.0, most_clients_joining);
        board_.clients_joined =
            static_cast<std::uint32_t>(std::ranges::count_if(clients_, &Client::is_settled) +
                                       std::ranges::count_if(light_clients_, &LightClient::has_first_view));
        while (size() < plan_.scene.clients && size() - board_.clients_joined < at_once) add_client();
    }

    void tick_light_clients() {
        for (LightClient& client : light_clients_) client.tick();
    }

    void tick_full_clients() {
        for (Client& client : clients_) {
            client.tick();
            if (client.disconnection() && client.disconnection()->is_failure()) {
                throw std::runtime_error(
                    fmt::format("client {} was lost: {}", client.player_name(), client.disconnection()->reason));
            }
        }
    }

    void wait_for_tick() {
        if (clients_.front().disconnection()) std::this_thread::sleep_for(tick_interval);
        clients_.front().wait_for_tick();
    }

    bool is_match_over() const {
        return std::ranges::all_of(clients_, [](const Client& each) { return each.disconnection().has_value(); }) &&
               std::ranges::all_of(light_clients_, &LightClient::has_ended);
    }

    std::optional<std::string> find_fault(const FinalCheck& check) const {
        for (std::uint32_t index = 0; index < clients_.size(); ++index) {
            const std::uint32_t client = index * plan_.scene.clients_per_full_client;
            if (auto fault = check.find_fault(client, *clients_[index].world())) return fault;
        }
        return std::nullopt;
    }

    /// The light clients cannot count theirs, so the full clients' count is scaled by the movers that each kind sees.
    std::uint64_t updates(const Model& model) const {
        if (light_clients_.empty()) return updates_;
        std::uint64_t seen_by_all = 0;
        std::uint64_t seen_by_full = 0;
        for (std::uint32_t client = 0; client < plan_.scene.clients; ++client) {
            const std::uint32_t seen = model.movers_in_sight(client);
            seen_by_all += seen;
            if (plan_.scene.is_full_client(client)) seen_by_full += seen;
        }
        return updates_ * seen_by_all / seen_by_full;
    }

private:
    std::uint32_t size() const { return static_cast<std::uint32_t>(clients_.size() + light_clients_.size()); }

    void add_client() {
        const std::string name = player_name_of(size());
        if (!plan_.scene.is_full_client(size())) {
            light_clients_.emplace_back(name, port_);
            return;
        }
        Client& client = clients_.emplace_back(ClientOptions{
            .modules = modules_of(plan_.scene), .port = port_, .player_name = name, .log_sink = log_only_trouble});
        starts_.push_back(client.game_started().subscribe([this, &client](GameInstance& game) {
            game.subsystem<UpdateWatch>()->on_update = [this, &client] { count_update(client.server_tick()); };
        }));
    }

    /// By the server's tick, so that the updates are those of the very bytes that the server measured.
    void count_update(std::uint64_t tick) {
        const std::uint64_t first = board_.first_tick;
        if (tick >= first && (plan_.scene.is_join() || tick - first < plan_.ticks)) ++updates_;
    }

    const Plan& plan_;
    Board& board_;
    std::uint16_t port_;
    std::deque<Client> clients_;
    std::deque<LightClient> light_clients_;
    std::vector<ScopedSubscription> starts_;
    std::uint64_t updates_ = 0;
};

}  // namespace

void play_clients(const Plan& plan, Board& board, std::uint16_t port) {
    Crowd crowd(plan, board, port);
    ClientUsage& usage = board.result.clients;
    const Phase measured = plan.scene.is_join() ? Phase::joining : Phase::measuring;
    do {
        const Phase phase = board.phase;
        const bool takes_turns = plan.is_lock_step && (phase == Phase::warming_up || phase == Phase::measuring);
        if (takes_turns) board.server_has_ticked.wait();
        crowd.tick_light_clients();
        const double cpu_before = process_cpu_ms();
        if (phase == Phase::joining) crowd.admit_more();
        crowd.tick_full_clients();
        if (takes_turns) {
            board.clients_have_ticked.signal();
        } else {
            crowd.wait_for_tick();
        }
        if (phase != measured) continue;
        usage.cpu_ms += process_cpu_ms() - cpu_before;
        ++usage.ticks;
    } while (!crowd.is_match_over());

    const FinalCheck check(plan.scene, board.ticks_moved);
    usage.updates = crowd.updates(check.model());
    usage.fault.set(crowd.find_fault(check).value_or(""));
    end_child();
}

}  // namespace sheaf::bench
