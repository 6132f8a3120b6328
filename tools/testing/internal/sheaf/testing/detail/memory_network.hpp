#pragma once

#include <sheaf/net/detail/transport.hpp>
#include <sheaf/testing/export.hpp>

#include <vector>

namespace sheaf::detail {

struct MemoryEndpoint;
struct MemoryPath;

/// One direction of one client's path, with control over each game packet on it. Messages always pass.
/// An index counts from the oldest packet still held; one out of range throws std::out_of_range.
class SHEAF_TESTING_API MemoryLane {
public:
    using Bytes = std::vector<std::uint8_t>;
    using Tap = std::function<void(std::span<const std::uint8_t>)>;

    /// Whether to keep new packets back. Turning it off leaves those already held where they are.
    void hold(bool holding = true) { holding_ = holding; }
    [[nodiscard]] const std::vector<Bytes>& held() const { return held_; }

    void drop(std::size_t index);
    void deliver(std::size_t index);
    /// Delivers a packet and keeps holding it, so that it can arrive again.
    void deliver_copy(std::size_t index);
    /// Gives a held packet other bytes, to show what its receiver makes of bad input.
    void replace(std::size_t index, Bytes bytes);
    /// Delivers every held packet in order, and stops holding.
    void release_all();

    /// Loses the next `count` packets that are sent, instead of holding or delivering them.
    void drop_next(std::size_t count) { to_drop_ = count; }

    /// Calls `observer` with every packet as it is sent, even one that is then dropped. An empty function removes it.
    void tap(Tap observer) { tap_ = std::move(observer); }

private:
    friend struct MemoryPath;

    void send_packet(std::span<const std::uint8_t> bytes);
    void post(TransportEvent::Kind kind, Bytes bytes) const;
    void check_index(std::size_t index) const;

    std::weak_ptr<MemoryEndpoint> destination_;
    PeerId sender_ = 0;  // As the destination knows it.
    std::vector<Bytes> held_;
    Tap tap_;
    std::size_t to_drop_ = 0;
    bool holding_ = false;
};

/// A server and its clients in one process, on virtual time: what is sent is there at the receiver's next poll.
/// The network and its transports may be destroyed in any order.
/// Clients are numbered from 0 in the order of `connect`; a number out of range throws std::out_of_range.
class SHEAF_TESTING_API MemoryNetwork {
public:
    /// Throws std::logic_error while an earlier listener is alive.
    [[nodiscard]] std::unique_ptr<Transport> listen();

    /// Client n is peer n + 1 to the listener. If there is none, the client's first event is `disconnected`.
    [[nodiscard]] std::unique_ptr<Transport> connect();

    [[nodiscard]] std::size_t client_count() const { return paths_.size(); }

    /// Valid as long as the network.
    [[nodiscard]] MemoryLane& to_client(std::size_t client);
    [[nodiscard]] MemoryLane& to_server(std::size_t client);

    /// From now on nothing passes either way on the client's connection, not even a disconnection, and no new one
    /// can be made until `restore`.
    void cut(std::size_t client);
    void restore(std::size_t client);
    /// A new connection for the client, as a new peer, over the same lanes. It cuts the one before.
    [[nodiscard]] std::unique_ptr<Transport> reconnect(std::size_t client);
    /// The client that one of the listener's peers belongs to.
    [[nodiscard]] std::size_t client_of(PeerId peer) const;

private:
    static constexpr PeerId first_later_peer = PeerId{1} << 31U;

    [[nodiscard]] MemoryPath& path(std::size_t client);
    [[nodiscard]] std::unique_ptr<Transport> open(std::size_t client, PeerId peer);

    std::weak_ptr<MemoryEndpoint> listener_;
    std::vector<std::shared_ptr<MemoryPath>> paths_;
    std::vector<std::size_t> reconnected_;  // The client of each peer from `first_later_peer` on.
};

}  // namespace sheaf::detail
