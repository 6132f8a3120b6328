#pragma once

#include <sheaf/net/detail/memory_network.hpp>

#include <deque>
#include <map>
#include <memory>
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
    PeerId own_id = 0;  ///< A client's, to the server.
};

/// Both directions between one client and the server.
struct MemoryLink {
    MemoryLane to_client;
    MemoryLane to_server;
    PeerId id = 0;  ///< Of its latest connection. An earlier one carries nothing.
    bool is_cut = false;

    /// Joins the two ends and tells both. The client is `id` to the server.
    static void join(const std::shared_ptr<MemoryLink>& link, const std::shared_ptr<MemoryEndpoint>& server,
                     const std::shared_ptr<MemoryEndpoint>& client, PeerId id);

    static void send(MemoryLane& lane, TransportEvent::Kind kind, std::span<const std::uint8_t> bytes);

    /// Ends its connection without a word to either side.
    void sever();
};

}  // namespace sheaf::detail
