#pragma once

#include "authority/capture/records.hpp"
#include "authority/util/channel_set.hpp"
#include "authority/util/prefetch.hpp"
#include "reliable/in_flight.hpp"
#include "values/class_layout.hpp"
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

    explicit PacketEntries(std::uint64_t first = 0) : dropped_(first), packet_start_(first) {
        entries_.reserve(usual_capacity);
    }

    void add(const Entry& entry) { entries_.push_back(entry); }
    void add(std::span<const Entry> entries) { entries_.insert(entries_.end(), entries.begin(), entries.end()); }
    void prefetch_end() const { prefetch_lines(entries_.data() + entries_.size(), 2); }
    /// Returns what was added since the last call.
    Range end_packet() {
        const std::uint64_t end = dropped_ + entries_.size();
        return {std::exchange(packet_start_, end), end};
    }
    std::span<const Entry> operator[](Range range) const {
        return std::span(entries_).subspan(static_cast<std::size_t>(range.begin - dropped_),
                                           static_cast<std::size_t>(range.end - range.begin));
    }
    /// Call it between packets. Null means that none is in flight.
    void forget_before(const Range* oldest) {
        // Nothing has been in flight since the last call, so a burst such as a join is over.
        if (entries_.empty() && entries_.capacity() > 8 * usual_capacity) *this = PacketEntries(dropped_);
        const std::size_t dead =
            oldest != nullptr ? static_cast<std::size_t>(oldest->begin - dropped_) : entries_.size();
        if (2 * dead < entries_.size()) return;
        entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(dead));
        dropped_ += dead;
    }

private:
    static constexpr std::size_t usual_capacity = 4096 / sizeof(Entry);

    std::vector<Entry> entries_;
    std::uint64_t dropped_;
    std::uint64_t packet_start_;
};

/// What one packet carried. Each entry has its channel's generation, since the slot may be reused before the ack comes.
struct SentPacket {
    struct Bunch {
        /// The `version` of a close that carries no state.
        static constexpr Version bare_close = ~Version{0};

        ChannelSlot channel = 0;
        Version version = 0;
        std::uint16_t audience_epoch = 0;
        std::uint8_t generation = 0;
    };
    /// A reliable call by its sequence number, or a fragment by its `ReliableBunch::attempt` and its index.
    struct Reliable {
        ChannelSlot channel = 0;
        std::uint8_t generation = 0;
        std::uint64_t number = 0;
        std::size_t index = 0;
    };

    /// The newest version at the send before this packet's.
    Version sent_after = 0;
    std::uint64_t tick = 0;  ///< As in `UpdateLog`.
    PacketEntries<ActorId>::Range shared_actors;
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
    using ActorRange = PacketEntries<ActorId>::Range;

    SentLog() { acked_ahead_.reserve(4 * most_acked_ahead); }

    /// These three add to the packet that is being written.
    SentPacket& current() { return packets_.current(); }
    void add_shared(std::span<const ActorId> actors) { shared_actors_.add(actors); }
    void add_bunch(const SentPacket::Bunch& bunch) { bunches_.add(bunch); }
    void end_packet(PacketNumber number, Version sent_after) {
        current().sent_after = sent_after;
        current().shared_actors = shared_actors_.end_packet();
        current().bunches = bunches_.end_packet();
        packets_.finish(number);
    }

    /// Prefetches where the next ack and the next packet will read and write.
    void prefetch_ends() const {
        packets_.prefetch_ends();
        shared_actors_.prefetch_end();
    }

    InFlight<SentPacket>& packets() { return packets_; }
    const InFlight<SentPacket>& packets() const { return packets_; }
    /// The actors whose shared updates a packet carried. They are read only after a loss.
    std::span<const ActorId> shared_actors(ActorRange range) const { return shared_actors_[range]; }
    /// Those of the last few packets that were acked while an earlier one was still in flight.
    std::span<const ActorRange> acked_ahead() const { return acked_ahead_; }
    void on_acked(const SentPacket& packet) {
        if (&packet != packets_.oldest()) acked_ahead_.push_back(packet.shared_actors);
    }
    std::span<const SentPacket::Bunch> bunches(const SentPacket& packet) const { return bunches_[packet.bunches]; }

    /// Frees the entries of resolved packets. Returns the `sent_after` of the oldest that is left.
    std::optional<Version> trim() {
        const SentPacket* oldest = packets_.oldest();
        if (acked_ahead_.size() > most_acked_ahead)
            acked_ahead_.erase(acked_ahead_.begin(), acked_ahead_.end() - most_acked_ahead);
        std::erase_if(acked_ahead_,
                      [&](ActorRange each) { return oldest == nullptr || each.begin < oldest->shared_actors.end; });
        shared_actors_.forget_before(oldest != nullptr ? &oldest->shared_actors : nullptr);
        bunches_.forget_before(oldest != nullptr ? &oldest->bunches : nullptr);
        return oldest != nullptr ? std::optional(oldest->sent_after) : std::nullopt;
    }

private:
    static constexpr std::size_t most_acked_ahead = 8;

    InFlight<SentPacket> packets_;
    PacketEntries<ActorId> shared_actors_;
    PacketEntries<SentPacket::Bunch> bunches_;
    std::vector<ActorRange> acked_ahead_;
};

}  // namespace sheaf::detail
