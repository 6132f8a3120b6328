#include "transport_trial.hpp"

#include <sheaf/client/client.hpp>
#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/net/detail/packet_limits.hpp>
#include <sheaf/server/server.hpp>

#include <algorithm>
#include <array>

namespace sheaf::testing {
namespace {

using TrialBytes = TransportTrial::Bytes;
using TrialSide = TransportTrial::Side;

/// Bytes that differ with `seed`, and from place to place.
TrialBytes pattern(std::size_t size, std::size_t seed) {
    TrialBytes bytes(size);
    for (std::size_t index = 0; index < size; ++index)
        bytes[index] = static_cast<std::uint8_t>(1 + seed + index * 7 + index / 251);
    return bytes;
}

/// Runs `check(from, to)` for each direction, on a connection of its own.
void in_both_directions(const TransportEnds& ends, void (*check)(TransportTrial&, TrialSide, TrialSide)) {
    TransportTrial trial(ends);
    const TransportTrial::Connection first = trial.connect();
    check(trial, first.server, first.client);
    const TransportTrial::Connection second = trial.connect();
    check(trial, second.client, second.server);
}

void check_limits(TransportTrial& /*trial*/, TrialSide from, TrialSide /*to*/) {
    const std::size_t limit = from.transport().max_packet_bytes(from.peer);
    require_of_transport(limit >= Transport::smallest_packet_limit && limit <= Transport::largest_packet_limit,
                         "max_packet_bytes is " + std::to_string(limit) + ", which is out of bounds");
    require_of_transport(!from.transport().address(from.peer).empty(), "a connected peer has no address");
    require_of_transport(from.transport().idle(), "it is not idle, though nothing was disconnected");
}

void check_messages(TransportTrial& trial, TrialSide from, TrialSide to) {
    const std::size_t most_used =
        from.end->is_client ? detail::max_message_bytes_to_server : detail::max_message_bytes_to_client;
    std::vector<TrialBytes> sent{pattern(std::min(from.transport().max_message_bytes(), most_used), 0)};
    for (std::size_t size = 1; size <= 200; ++size) sent.push_back(pattern(size, size));
    for (const TrialBytes& each : sent) from.send_message(each);
    trial.run_until("all messages had arrived", [&] { return to.inbox().messages.size() >= sent.size(); });
    require_of_transport(to.inbox().messages == sent, "messages arrived changed, twice or out of order");
    require_of_transport(to.inbox().packets.empty(), "a message arrived as a packet");
}

void check_burst(TransportTrial& trial, TrialSide from, TrialSide to) {
    const TrialBytes message = pattern(Transport::smallest_message_limit, 0);
    const std::size_t count = Transport::message_burst_bytes / message.size();
    for (std::size_t index = 0; index < count; ++index) from.send_message(message);
    trial.run_until("a burst of messages had arrived", [&] { return to.inbox().messages.size() >= count; });
}

void check_packets(TransportTrial& trial, TrialSide from, TrialSide to) {
    const std::vector<TrialBytes> sent{pattern(1, 1), pattern(100, 2),
                                       pattern(from.transport().max_packet_bytes(from.peer), 3)};
    // Any may be lost, so they are sent until each has arrived.
    trial.run_until("a packet of each size had arrived", [&] {
        const std::vector<TrialBytes>& arrived = to.inbox().packets;
        for (const TrialBytes& each : arrived)
            require_of_transport(std::ranges::count(sent, each) > 0, "a packet arrived changed");
        require_of_transport(to.inbox().messages.empty(), "a packet arrived as a message");
        for (const TrialBytes& each : sent) from.send_packet(each);
        return std::ranges::all_of(sent, [&](const TrialBytes& each) { return std::ranges::count(arrived, each) > 0; });
    });
}

void check_flood(TransportTrial& trial, TrialSide from, TrialSide to) {
    to.end->is_polled = false;
    const TrialBytes packet = pattern(from.transport().max_packet_bytes(from.peer), 4);
    for (int tick = 0; tick < 100; ++tick) {
        const std::size_t count = std::min<std::size_t>(from.transport().send_room(from.peer) / packet.size() + 1, 20);
        for (std::size_t index = 0; index < count; ++index) from.send_packet(packet);
        trial.step();
    }
    from.send_message(pattern(10, 5));
    to.end->is_polled = true;
    trial.run_until("a message arrived after a flood of packets", [&] { return !to.inbox().messages.empty(); });
    trial.run_until("send_room was above zero again", [&] { return from.transport().send_room(from.peer) > 0; });
}

void check_disconnection(TransportTrial& trial, TrialSide from, TrialSide to) {
    const std::vector<TrialBytes> sent{pattern(Transport::smallest_message_limit, 6), pattern(5, 7)};
    for (const TrialBytes& each : sent) from.send_message(each);
    from.disconnect();
    to.send_message(pattern(5, 8));
    trial.run_until("the other side was told of a disconnection", [&] { return to.inbox().has_ended; });
    require_of_transport(to.inbox().messages == sent, "messages that were sent before a disconnection were lost");
    trial.run_until("it was idle after a disconnection", [&] { return from.transport().idle(); });

    for (const TrialSide& side : {from, to}) {
        require_of_transport(side.transport().address(side.peer).empty(), "a disconnected peer has an address");
        side.send_message(pattern(5, 9));
        side.send_packet(pattern(5, 9));
        static_cast<void>(side.transport().send_room(side.peer));
        static_cast<void>(side.transport().max_packet_bytes(side.peer));
        side.disconnect();
    }
    trial.step();
}

void check_several_clients(const TransportEnds& ends) {
    TransportTrial trial(ends);
    const std::array connections{trial.connect(), trial.connect(), trial.connect()};
    connections[1].server.disconnect();
    for (const std::size_t index : {0U, 2U}) {
        connections.at(index).server.send_message(pattern(9, index));
        connections.at(index).client.send_message(pattern(9, index));
    }
    for (const std::size_t index : {0U, 2U}) {
        for (const TrialSide& side : {connections.at(index).server, connections.at(index).client}) {
            trial.run_until("each client's message had arrived", [&] { return !side.inbox().messages.empty(); });
            require_of_transport(side.inbox().messages == std::vector<TrialBytes>{pattern(9, index)},
                                 "a message reached the wrong peer");
        }
    }
}

void check_missing_server(const TransportEnds& ends) {
    TransportTrial trial(ends);
    trial.stop_listening();
    TransportTrial::End* client = nullptr;
    try {
        client = &trial.add_client();
    } catch (const std::runtime_error&) {
        // A factory may tell at once.
        return;
    }
    trial.run_until("a client without a server gave up", [&] {
        trial.skip(Seconds(0.1));
        return client->peers[server_peer].has_ended;
    });
    require_of_transport(client->arrivals.empty(), "a client connected to no server");
}

void check_match(const TransportEnds& ends) {
    const auto discard = [](LogLevel /*level*/, std::string_view /*line*/) {};
    Server server({.log_sink = discard, .listens_on_udp = false, .transports = {ends.listen}});
    Client client({.log_sink = discard, .transport = ends.connect});
    const auto run_until = [&](const std::string& awaited, const auto& is_done) {
        for (const Seconds deadline = detail::steady_now() + ends.patience; !is_done(); server.wait_for_tick()) {
            require_of_transport(detail::steady_now() < deadline, "it never happened that " + awaited);
            server.tick();
            client.tick();
        }
    };
    run_until("the client had joined", [&] {
        if (const auto& end = client.disconnection()) require_of_transport(false, "the client failed: " + end->reason);
        return client.state() == ClientState::connected && server.is_settled();
    });
    server.finish();
    run_until("the match had ended", [&] { return server.state() == ServerState::stopped && client.disconnection(); });
    require_of_transport(!server.failure() && !client.disconnection().value_or(Disconnection{}).is_failure(),
                         "the match ended as a failure");
}

}  // namespace

std::vector<std::string> check_transport(const TransportEnds& ends) {
    std::vector<std::string> failures;
    const auto run = [&](const std::string& name, detail::FunctionRef<void()> check) {
        try {
            check();
        } catch (const std::exception& error) {
            failures.push_back(name + ": " + error.what());
        }
    };
    run("connecting", [&] { in_both_directions(ends, check_limits); });
    // Nothing else can be told about a transport that does not connect.
    if (!failures.empty()) return failures;
    run("messages", [&] { in_both_directions(ends, check_messages); });
    run("a burst", [&] { in_both_directions(ends, check_burst); });
    run("packets", [&] { in_both_directions(ends, check_packets); });
    run("a flood", [&] { in_both_directions(ends, check_flood); });
    run("disconnecting", [&] { in_both_directions(ends, check_disconnection); });
    run("several clients", [&] { check_several_clients(ends); });
    run("no server", [&] { check_missing_server(ends); });
    run("a match", [&] { check_match(ends); });
    return failures;
}

}  // namespace sheaf::testing
