#pragma once

#include "catch.hpp"

#include <sheaf/client/client.hpp>
#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/server/server.hpp>
#include <sheaf/sheaf.hpp>

#include <algorithm>
#include <deque>

namespace transport_hosts {

using sheaf::Client;
using sheaf::Server;

class Board : public sheaf::Actor {
    SHEAF_CLASS(Board, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::notice>("notice").on_rep<&Self::on_notice>();
    }
    void on_notice() { ++changes; }

public:
    sheaf::Replicated<std::string> notice;
    int changes = 0;
};

inline const Board& board_of(const Client& client) {
    return *client.world()->find_actor<Board>();
}

inline std::string reason_of(const Client& client) {
    return client.disconnection().value_or(sheaf::Disconnection{}).reason;
}

/// A server with one actor, and its clients, in one process and on the real clock.
struct Hosts {
    explicit Hosts(sheaf::ServerOptions options) : server(with_board(std::move(options))) {}
    Hosts(const Hosts&) = delete;
    Hosts& operator=(const Hosts&) = delete;
    /// Ends the match in good order, so that no destructor waits for a side that has stopped ticking.
    ~Hosts() {
        server.stop();
        while (server.state() != sheaf::ServerState::stopped) step();
    }

    template <class Options>
    static Options with_board(Options options) {
        options.modules = {{"boards", [](sheaf::ModuleBuilder& module) { module.add<Board>(); }}};
        options.log_sink = [](sheaf::LogLevel /*level*/, std::string_view /*line*/) {};
        return options;
    }

    Client& begin_join(sheaf::ClientOptions options) { return clients.emplace_back(with_board(std::move(options))); }
    Client& join(sheaf::ClientOptions options) {
        Client& client = begin_join(std::move(options));
        run_until([&] {
            REQUIRE(reason_of(client).empty());
            return client.state() == sheaf::ClientState::connected && server.is_settled();
        });
        return client;
    }

    void step() {
        server.tick();
        for (Client& client : clients) client.tick();
    }
    void run_until(const std::function<bool()>& is_done) {
        for (const auto deadline = sheaf::detail::steady_now() + sheaf::Seconds(60); !is_done(); step()) {
            if (sheaf::detail::steady_now() > deadline) FAIL("the condition never came true");
            server.wait_for_tick();
        }
    }
    /// Waits until every client has it.
    void post_to_all(const std::string& notice) {
        board.notice = notice;
        run_until([&] {
            return std::ranges::all_of(clients,
                                       [&](const Client& each) { return board_of(each).notice.get() == notice; });
        });
    }

    Server server;
    Board& board = server.world().spawn<Board>();
    std::deque<Client> clients;
};

}  // namespace transport_hosts
