#pragma once

#include "reliable/in_flight.hpp"
#include "values/snapshot.hpp"
#include "wire/bunch_codec.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// One kind of entry for all of a connection's packets in flight, in one array. Packets differ in size from tick to
/// tick, so separate lists would go on allocating long after their total has stopped growing.
template <class Entry>
class PacketEntries {
public:
    struct Range {
        std::uint64_t begin = 0;
        std::uint64_t end = 0;
    };

    PacketEntries() { entries_.reserve(4096 / sizeof(Entry)); }

    void add(const Entry& entry) { entries_.push_back(entry); }
    /// Returns what was added since the last call.
    Range end_packet() {
        const std::uint64_t end = dropped_ + entries_.size();
        return {std::exchange(packet_start_, end), end};
    }
    std::span<const Entry> operator[](Range range) const {
        return std::span(entries_).subspan(range.begin - dropped_, range.end - range.begin);
    }
    /// Call it between packets. Null means that none is in flight.
    void forget_before(const Range* oldest) {
        const std::size_t dead = oldest != nullptr ? oldest->begin - dropped_ : entries_.size();
        if (2 * dead < entries_.size()) return;
        entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(dead));
        dropped_ += dead;
    }

private:
    std::vector<Entry> entries_;
    std::uint64_t dropped_ = 0;
    std::uint64_t packet_start_ = 0;
};

/// What one packet carried. Each entry has its channel's generation, since the id may be reused before the ack comes.
struct SentPacket {
    struct Bunch {
        /// The `version` of a close that carries no state.
        static constexpr Version bare_close = ~Version{0};

        ChannelId channel = 0;
        Version version = 0;
        std::uint16_t audience_epoch = 0;
        std::uint8_t generation = 0;
    };
    /// A reliable call by its sequence number, or a fragment by its bunch's id and its index.
    struct Reliable {
        ChannelId channel = 0;
        std::uint8_t generation = 0;
        std::uint64_t number = 0;
        std::size_t index = 0;
    };

    /// The newest version at the send before this packet's.
    Version sent_after = 0;
    PacketEntries<ChannelId>::Range shared_channels;
    PacketEntries<Bunch>::Range bunches;
    std::vector<Reliable> calls;
    std::vector<Reliable> fragments;
    std::vector<NetGuid> exports;

    void clear() {
        calls.clear();
        fragments.clear();
        exports.clear();
    }
};

/// A connection's packets in flight. Pack adds to it, and Receive reads it when a packet is acked or lost.
class SentLog {
public:
    /// These three add to the packet that is being written.
    SentPacket& current() { return packets_.current(); }
    void add_shared(ChannelId channel) { shared_channels_.add(channel); }
    void add_bunch(const SentPacket::Bunch& bunch) { bunches_.add(bunch); }
    void end_packet(PacketNumber number, Version sent_after) {
        current().sent_after = sent_after;
        current().shared_channels = shared_channels_.end_packet();
        current().bunches = bunches_.end_packet();
        packets_.finish(number);
    }

    InFlight<SentPacket>& packets() { return packets_; }
    const InFlight<SentPacket>& packets() const { return packets_; }
    /// The channels that were on the shared baseline. They are read only if the packet is lost.
    std::span<const ChannelId> shared_channels(const SentPacket& packet) const {
        return shared_channels_[packet.shared_channels];
    }
    std::span<const SentPacket::Bunch> bunches(const SentPacket& packet) const { return bunches_[packet.bunches]; }

    /// Frees the entries of resolved packets. Returns the `sent_after` of the oldest that is left.
    std::optional<Version> trim() {
        const SentPacket* oldest = packets_.oldest();
        shared_channels_.forget_before(oldest != nullptr ? &oldest->shared_channels : nullptr);
        bunches_.forget_before(oldest != nullptr ? &oldest->bunches : nullptr);
        return oldest != nullptr ? std::optional(oldest->sent_after) : std::nullopt;
    }

private:
    InFlight<SentPacket> packets_;
    PacketEntries<ChannelId> shared_channels_;
    PacketEntries<SentPacket::Bunch> bunches_;
};

}  // namespace sheaf::detail
