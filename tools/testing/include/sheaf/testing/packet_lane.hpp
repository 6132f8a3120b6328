#pragma once

#include <sheaf/testing/export.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace sheaf::detail {
class MemoryLane;
}

namespace sheaf::testing {

/// One direction of a client's link, past any `LinkSpec`. It carries game packets; the handshake's messages always
/// pass. An index counts from the oldest packet still held, and one out of range throws `std::out_of_range`.
class SHEAF_TESTING_API PacketLane {
public:
    using Bytes = std::vector<std::uint8_t>;
    using Tap = std::function<void(std::span<const std::uint8_t>)>;

    explicit PacketLane(detail::MemoryLane& lane) : lane_(lane) {}
    PacketLane(const PacketLane&) = delete;
    PacketLane& operator=(const PacketLane&) = delete;

    /// Whether to keep new packets back. Turning it off leaves those already held where they are.
    void hold(bool holding = true);
    /// Oldest first.
    const std::vector<Bytes>& held() const;

    /// Loses a held packet.
    void drop(std::size_t index);
    /// Lets a held packet go on. It arrives when its receiver next steps.
    void deliver(std::size_t index);
    /// Delivers a packet and keeps holding it, so that it can arrive again.
    void deliver_copy(std::size_t index);
    /// Gives a held packet other bytes, to show what its receiver makes of bad input.
    void replace(std::size_t index, Bytes bytes);
    /// Delivers every held packet in order, and stops holding.
    void release_all();

    /// Loses the next `count` packets that are sent, instead of holding or delivering them.
    void drop_next(std::size_t count);
    /// Shows `observer` every packet as it is sent, whatever then becomes of it. An empty function removes it.
    void tap(Tap observer);

private:
    detail::MemoryLane& lane_;
};

}  // namespace sheaf::testing
