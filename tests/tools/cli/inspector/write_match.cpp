// Plays the arena over lossy links, and writes each side's trace and dump into the folder that it is given.
// The matches are on virtual time, so that the page's tests get the same ones on every run.

#include "module.hpp"
#include "player/arena_pawn.hpp"

#include <sheaf/testing.hpp>

#include <cstdint>
#include <exception>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using sheaf::testing::Match;
using sheaf::testing::MatchClient;

class Shrine : public sheaf::Actor {
    SHEAF_CLASS(Shrine, sheaf::Actor);

    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::candles>("candles");
        type.property<&Self::legend>("legend");
        type.server_rpc<&Self::pray>("pray").reliable().open_to_all();
    }

public:
    sheaf::Replicated<int> candles = 0;
    sheaf::Replicated<std::string> legend;

    void pray(const std::string& words) { candles += words.empty() ? 0 : 1; }
};

/// It does not replicate, so it has no GUID.
class Warden : public sheaf::Actor {
    SHEAF_CLASS(Warden, sheaf::Actor);
};

void require(bool condition, const char* problem) {
    if (!condition) throw std::runtime_error(problem);
}

void write_side(const std::string& stem, const std::vector<std::string>& trace, const std::string& dump) {
    std::ofstream dump_file(stem + ".state.json");
    require(static_cast<bool>(dump_file << dump << std::flush), "a dump could not be written");
    std::ofstream trace_file(stem + ".trace.jsonl");
    for (const std::string& line : trace) trace_file << line << '\n';
    require(static_cast<bool>(trace_file.flush()), "a trace could not be written");
}

void finish(Match& match, const std::string& prefix) {
    require(match.step_until([&] { return match.server().state() == sheaf::ServerState::stopped; }),
            "a match did not end");
    write_side(prefix + "server", match.trace(), match.server().dump_state());
    for (const MatchClient* client : match.clients())
        write_side(prefix + client->name(), client->trace(), client->client().dump_state());
}

void play_duel(const std::string& prefix) {
    Match match({.modules = {arena_module()},
                 .link = {.loss = 0.2, .jitter = 20ms},
                 .configure_server = [](sheaf::ServerOptions& server) {
                     server.wait_clients = 2;
                     server.ticks = 200;
                 }});
    // Not in the order of their names, so that a map's order differs from that of its insertions.
    for (const char* name : {"bob", "ada"}) match.join(name, {.is_bot = true});
    finish(match, prefix);
}

/// The server switches its trace off for a time.
void play_with_gap(const std::string& prefix) {
    Match match(
        {.modules = {arena_module()}, .link = {.loss = 0.15}, .configure_server = [](sheaf::ServerOptions& server) {
             server.wait_clients = 1;
             server.ticks = 100;
             server.commands = {{40, "trace off"}, {70, "trace on"}};
         }});
    match.join("ada", {.is_bot = true});
    finish(match, prefix);
}

}  // namespace

SHEAF_MODULE(temple, module) {
    module.add<Shrine, Warden>();
}

namespace {

Shrine& copy_on(Match& match, const MatchClient& client, const Shrine& shrine) {
    require(match.step_until([&] { return client.find(shrine) != nullptr; }), "a shrine never reached a client");
    return *client.find(shrine);
}

/// Bob stays, and does what a client should not. Ada leaves early. Cy joins late, and is away for a time.
void play_party(const std::string& prefix) {
    Match match({.modules = {arena_module(), temple_module()},
                 .link = {.loss = 0.15, .delay = 30ms, .jitter = 20ms},
                 .configure_server = [](sheaf::ServerOptions& server) {
                     server.wait_clients = 2;
                     server.ticks = 300;
                     server.link_timeout = 1s;
                 }});
    MatchClient& bob = match.join("bob", {.is_bot = true});
    MatchClient& ada = match.join("ada", {.is_bot = true});
    match.world().spawn<Warden>();
    auto& shrine = match.world().spawn<Shrine>();
    auto& ruin = match.world().spawn<Shrine>();
    // This value and the next call are each too large for one packet.
    shrine.legend = std::string(3000, 'l');
    copy_on(match, bob, shrine).call<&Shrine::pray>(std::string(2000, 'p'));
    copy_on(match, bob, ruin).call<&Shrine::pray>("too late");
    ruin.destroy();
    match.step(50);

    MatchClient& cy = match.join("cy", {.is_bot = true});
    // The server knows better where bob is, so his client must correct its prediction.
    for (arena::ArenaPawn* pawn : match.world().actors<arena::ArenaPawn>()) {
        if (pawn->owning_connection() == &bob.connection()) pawn->location.edit().x += 3;
    }
    match.step(20);
    copy_on(match, bob, shrine).candles = 99;
    match.step(10);
    cy.cut();
    require(match.step_until([&] { return cy.connection().is_away(); }), "cy was never away");
    match.step(15);
    cy.restore();
    match.step(30);
    ada.leave();
    finish(match, prefix);
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "usage: sheaf_inspector_match FOLDER\n";
        return 2;
    }
    const std::string folder = std::string(argv[1]) + "/";
    try {
        play_duel(folder);
        play_party(folder + "party-");
        play_with_gap(folder + "gap-");
    } catch (const std::exception& error) {
        std::cerr << "sheaf_inspector_match: " << error.what() << '\n';
        return 1;
    }
    return 0;
}
