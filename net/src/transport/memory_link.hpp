#pragma once

#include <sheaf/net/detail/memory_network.hpp>

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>

namespace sheaf::detail {

/// The part of an in-memory transport that others write to. Its transport is its only owner.
struct MemoryEndpoint {
    struct Arrival {
        TransportEvent event;
        MemoryLane::Bytes bytes;
    };

    std::deque<Arrival> inbox;
    std::map<PeerId, std::shared_ptr<MemoryLink>> peers;
    /// The peers whose link is cut, each with the time of the first poll since.
    std::map<PeerId, std::optional<NetTime>> silent_since;
};

/// Both directions between one client and the server.
struct MemoryLink {
    MemoryLane to_client;
    MemoryLane to_server;

    /// Joins the two ends and tells both. The client is `id` to the server.
    static void join(const std::shared_ptr<MemoryLink>& link, const std::shared_ptr<MemoryEndpoint>& server,
                     const std::shared_ptr<MemoryEndpoint>& client, PeerId id);

    static void send(MemoryLane& lane, TransportEvent::Kind kind, std::span<const std::uint8_t> bytes);

    void cut();
};

}  // namespace sheaf::detail
