#pragma once

#include "catch.hpp"
#include "transport_log.hpp"

#include <sheaf/net/detail/secure_transport.hpp>
#include <sheaf/testing/detail/memory_network.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <utility>

namespace watched_link {

using namespace transport_log;
using Bytes = std::vector<std::uint8_t>;

/// A secure client and server in memory, with a relay between them that sees every message and may change it.
struct WatchedLink {
    explicit WatchedLink(std::optional<sheaf::PublicKey> pinned = std::nullopt, std::uint32_t client_version = 7)
        : pin(std::make_shared<std::optional<sheaf::PublicKey>>(pinned)),
          client(secure_client(near.connect(), pin, {.version = client_version, .counters = &client_counts})) {}

    /// Runs until all that was sent has arrived.
    void settle() {
        for (int round = 0; round < 3; ++round) {
            for (std::string& line : drain(*client, now)) client_log.push_back(std::move(line));
            pass_on(*facing_client, *facing_server, edit_up);
            for (std::string& line : drain(*server, now)) server_log.push_back(std::move(line));
            pass_on(*facing_server, *facing_client, edit_down);
        }
    }

    void connect() {
        settle();
        REQUIRE(std::exchange(client_log, {}) == Log{"1 connected"});
        REQUIRE(std::exchange(server_log, {}) == Log{"1 connected"});
    }

    /// What the server has reported since the last call.
    Log heard() {
        settle();
        return std::exchange(server_log, {});
    }

    void pass_on(Transport& from, Transport& to, const std::function<void(Bytes&)>& edit) {
        while (const auto event = from.poll(now)) {
            Bytes content(event->bytes.begin(), event->bytes.end());
            seen.append(content.begin(), content.end());
            if (event->kind == TransportEvent::Kind::disconnected) to.disconnect(1);
            if (event->kind == TransportEvent::Kind::packet) to.send_packet(1, content);
            if (event->kind != TransportEvent::Kind::message) continue;
            if (edit) edit(content);
            if (!content.empty()) to.send_message(1, content);
        }
    }

    /// The client's packets on their way out.
    MemoryLane& lane() { return near.to_server(0); }

    MemoryNetwork near;
    MemoryNetwork far;
    sheaf::SecretKey key = sheaf::SecretKey::generate();
    SecurityCounters server_counts;
    SecurityCounters client_counts;
    Log reports;
    std::unique_ptr<Transport> server = secure_server(
        far.listen(), key,
        {.version = 7, .counters = &server_counts, .report = [this](const auto& line) { reports.push_back(line); }});
    std::unique_ptr<Transport> facing_server = far.connect();
    std::unique_ptr<Transport> facing_client = near.listen();
    KeyPin pin;
    std::unique_ptr<Transport> client;

    /// Each gets the messages of one direction. One that it empties is withheld.
    std::function<void(Bytes&)> edit_up;
    std::function<void(Bytes&)> edit_down;
    std::string seen;
    Log client_log;
    Log server_log;
    NetTime now{0};
};

}  // namespace watched_link
