#pragma once

#include "game/classes.hpp"

#include <sheaf/client/client.hpp>
#include <sheaf/host/host_loop.hpp>
#include <sheaf/observers/trace_writer.hpp>
#include <sheaf/server/server.hpp>
#include <sheaf/testing/detail/memory_network.hpp>

#include <cstdint>
#include <string>

// A real server and a real client of the fuzzer's game, in memory and on virtual time.
namespace sheaf::fuzz {

/// What the two have in common.
class Side {
public:
    Side(const Side&) = delete;
    Side& operator=(const Side&) = delete;

    /// Empty unless it was asked for.
    const std::vector<std::string>& trace() const { return trace_.lines(); }

protected:
    Side(NetRole role, bool is_traced) : trace_({.role = role}), is_traced_(is_traced) {}
    ~Side() = default;

    detail::HostWiring wiring(std::unique_ptr<detail::Transport> transport);
    void check_records(const Engine& engine) const;

    std::uint64_t steps_ = 0;

private:
    detail::TraceWriter trace_;
    bool is_traced_;
};

class ServerSide : public Side {
public:
    /// `options` need not name the game. A player is given the placed actor of their name, if there is one.
    explicit ServerSide(ServerOptions options, bool is_traced = false);

    void step();
    /// Throws a finding if gameplay saw what it must not, or the trace cannot be read.
    void check() const { check_records(server.engine()); }

    detail::MemoryNetwork network;
    Server server;
};

class ClientSide : public Side {
public:
    ClientSide(const std::string& name, detail::MemoryNetwork& network, bool is_traced = false);

    void step();
    /// As the server's, and the reason for a disconnection must be fit to show.
    void check() const;

    Client client;
};

/// The level must have it.
Crate& crate_named(const World& world, std::string_view name);

/// Asks for two, which is one more than the server takes.
void log_in_secondaries(GameInstance& game);

}  // namespace sheaf::fuzz
