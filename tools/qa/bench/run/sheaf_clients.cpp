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
        board_.clients_joined = static_cast<std::uint32_t>(std::ranges::count_if(clients_, &Client::is_settled));
        while (clients_.size() < plan_.scene.clients &&
               static_cast<double>(clients_.size() - board_.clients_joined) < at_once) {
            add_client();
        }
    }

    /// Ticks each client, and waits for the next tick. False once the match is over for all.
    bool play_round() {
        bool is_any_playing = false;
        for (Client& client : clients_) {
            client.tick();
            if (!client.disconnection()) {
                is_any_playing = true;
            } else if (client.disconnection()->is_failure()) {
                throw std::runtime_error(
                    fmt::format("client {} was lost: {}", client.player_name(), client.disconnection()->reason));
            }
        }
        if (clients_.front().disconnection()) std::this_thread::sleep_for(tick_interval);
        clients_.front().wait_for_tick();
        return is_any_playing;
    }

    std::optional<std::string> find_fault() const {
        const FinalCheck check(plan_.scene, board_.ticks_moved);
        for (std::uint32_t index = 0; index < clients_.size(); ++index) {
            if (auto fault = check.find_fault(index, *clients_[index].world())) return fault;
        }
        return std::nullopt;
    }

private:
    void add_client() {
        Client& client = clients_.emplace_back(
            ClientOptions{.modules = {walkers_module()},
                          .port = port_,
                          .player_name = player_name_of(static_cast<std::uint32_t>(clients_.size())),
                          .log_sink = log_only_trouble});
        starts_.push_back(client.game_started().subscribe([this, &client](GameInstance& game) {
            game.subsystem<UpdateWatch>()->on_update = [this, &client] { count_update(client.server_tick()); };
        }));
    }

    /// By the server's tick, so that the updates are those of the very bytes that the server measured.
    void count_update(std::uint64_t tick) {
        const std::uint64_t first = board_.first_tick;
        if (tick >= first && (plan_.scene.is_join() || tick - first < plan_.ticks)) ++board_.result.clients.updates;
    }

    const Plan& plan_;
    Board& board_;
    std::uint16_t port_;
    std::deque<Client> clients_;
    std::vector<ScopedSubscription> starts_;
};

}  // namespace

void play_clients(const Plan& plan, Board& board, std::uint16_t port) {
    Crowd crowd(plan, board, port);
    ClientUsage& usage = board.result.clients;
    const Phase measured = plan.scene.is_join() ? Phase::joining : Phase::measuring;
    for (bool is_playing = true; is_playing;) {
        const Phase phase = board.phase;
        const double cpu_before = process_cpu_ms();
        if (phase == Phase::joining) crowd.admit_more();
        is_playing = crowd.play_round();
        if (phase != measured) continue;
        usage.cpu_ms += process_cpu_ms() - cpu_before;
        ++usage.ticks;
    }
    usage.fault.set(crowd.find_fault().value_or(""));
    end_child();
}

}  // namespace sheaf::bench
