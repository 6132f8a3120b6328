// Plays the arena over a lossy link, and writes each side's trace and dump into the folder that it is given.
// The match is on virtual time, so that the page's tests get the same one on every run.

#include "module.hpp"

#include <sheaf/testing.hpp>

#include <fstream>
#include <iostream>

namespace {

bool write_side(const std::string& stem, const std::vector<std::string>& trace, const std::string& dump) {
    std::ofstream trace_file(stem + ".trace.jsonl");
    for (const std::string& line : trace) trace_file << line << '\n';
    std::ofstream dump_file(stem + ".state.json");
    dump_file << dump;
    return trace_file.flush() && dump_file.flush();
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "usage: sheaf_inspector_match FOLDER\n";
        return 2;
    }
    const std::string folder = std::string(argv[1]) + "/";
    sheaf::testing::Match match({.modules = {arena_module()},
                                 .link = {.loss = 0.2, .jitter = 20ms},
                                 .configure_server = [](sheaf::ServerOptions& server) {
                                     server.wait_clients = 2;
                                     server.ticks = 200;
                                 }});
    // Not in the order of their names, so that a map's order differs from that of its insertions.
    for (const char* name : {"bob", "ada"}) match.join(name, {.is_bot = true});
    bool ok = match.step_until([&] { return match.server().state() == sheaf::ServerState::stopped; });

    ok = ok && write_side(folder + "server", match.trace(), match.server().dump_state());
    for (const sheaf::testing::MatchClient* client : match.clients()) {
        ok = ok && write_side(folder + client->name(), client->trace(), client->client().dump_state());
    }
    if (!ok) std::cerr << "sheaf_inspector_match: the match did not end, or its files could not be written\n";
    return ok ? 0 : 1;
}
