#include "diff/unrelated.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <set>

namespace sheaf::trace {
namespace {

/// A few packets that differ are a finding about one match, and not a sign of two.
constexpr std::size_t fewest_foreign_packets = 8;

bool contradicts(const SeenBunch& sent, const SeenBunch& read) {
    if (read.bunch.tick != sent.bunch.tick) return true;
    return read.bunch.channel == sent.bunch.channel && !read.hex.empty() && !sent.hex.empty() && read.hex != sent.hex;
}

/// Two runs of a game have the same players on the same connections, so only their traffic tells them apart.
std::string why_other_traffic(const Side& server, const Side& client) {
    std::set<std::uint64_t> shared;
    std::set<std::uint64_t> foreign;
    for (const SeenBunch& sent : server.sent) {
        const auto packet = client.received.find(sent.bunch.packet);
        if (packet == client.received.end() || packet->second.empty()) continue;
        shared.insert(packet->first);
        if (std::ranges::any_of(packet->second, [&](const SeenBunch& read) { return contradicts(sent, read); }))
            foreign.insert(packet->first);
    }
    if (foreign.size() < fewest_foreign_packets || foreign.size() * 4 < shared.size()) return {};
    return fmt::format("they are of different matches: {} of the {} packets that both hold differ", foreign.size(),
                       shared.size());
}

}  // namespace

std::string why_unrelated(const Side& server, const Side& client) {
    if (client.connection == 0) return "the client never connected";
    if (server.packets_sent.empty()) return fmt::format("the server sent nothing on connection {}", client.connection);
    if (server.player.empty() || client.player.empty() || server.player == client.player)
        return why_other_traffic(server, client);
    return fmt::format("connection {} is {} on the server, but {} on the client", client.connection, server.player,
                       client.player);
}

}  // namespace sheaf::trace
