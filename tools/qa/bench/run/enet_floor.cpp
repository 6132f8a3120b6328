#include "run/enet_floor.hpp"

#include "run/bare_host.hpp"
#include "run/child.hpp"
#include "run/meter.hpp"

#include <atomic>
#include <thread>
#include <vector>

namespace sheaf::bench {
namespace {

struct FloorBoard {
    std::atomic<std::uint16_t> port = 0;
    /// The clients send by the server's count, so that both flows keep their ratio on a busy machine.
    std::atomic<std::uint32_t> ticks_begun = 0;
    Usage usage;
};

void play_floor_server(const Plan& plan, const Usage& model, FloorBoard& board) {
    BareHost host(plan.scene.clients);
    board.port = host.port();
    while (host.peers().size() < plan.scene.clients) {
        host.drain();
        std::this_thread::sleep_for(tick_interval);
    }

    Sender sender(model.traffic.sent, model.ticks);
    const std::function<void()> tick = [&] {
        host.drain();
        sender.send_until(++board.ticks_begun, host.peers());
    };
    Clock::time_point due = Clock::now();
    for (const std::uint32_t ticks : {plan.warm_up_ticks, model.ticks}) {
        Meter meter(ticks);
        for (std::uint32_t count = 0; count < ticks; ++count) {
            meter.time_tick(tick);
            std::this_thread::sleep_until(due += tick_interval);
        }
        board.usage = meter.read();
    }
}

[[noreturn]] void play_floor_clients(const Plan& plan, const Usage& model, const FloorBoard& board) {
    std::vector<BareHost> hosts;
    for (std::uint32_t client = 0; client < plan.scene.clients; ++client) hosts.emplace_back(1).connect(board.port);

    Sender sender(model.traffic.received, model.ticks);
    std::vector<ENetPeer*> peers;
    for (Clock::time_point due = Clock::now();; std::this_thread::sleep_until(due += tick_interval)) {
        peers.clear();
        for (BareHost& host : hosts) {
            host.drain();
            peers.insert(peers.end(), host.peers().begin(), host.peers().end());
        }
        if (peers.size() == hosts.size()) sender.send_until(board.ticks_begun, peers);
    }
}

}  // namespace

Usage run_enet_floor(const Plan& plan, const Usage& model, Progress progress) {
    const auto board = make_process_shared<FloorBoard>();
    Child server("the ENet server", [&] { play_floor_server(plan, model, *board); });
    wait_until([&] { return server.has_ended() || board->port != 0; });
    Child clients("the ENet clients", [&] { play_floor_clients(plan, model, *board); });
    wait_until([&] {
        progress.show("ticking", board->ticks_begun, plan.warm_up_ticks + model.ticks);
        return clients.has_ended() || server.has_ended();
    });
    return board->usage;
}

}  // namespace sheaf::bench
