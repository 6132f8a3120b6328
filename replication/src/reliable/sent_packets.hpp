#pragma once

#include <sheaf/net/detail/packet_stream.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// What each packet in flight carried. Records are reused with their capacity; `Record` has `clear()`.
template <class Record>
class SentPackets {
public:
    /// The record of the packet being written.
    Record& current() { return current_; }

    void finish(PacketNumber number) {
        in_flight_.emplace_back(number, std::move(current_));
        current_ = {};
        if (spare_.empty()) return;
        current_ = std::move(spare_.back());
        spare_.pop_back();
    }

    /// Shows `settle(fate, record)` each of these packets, which come by rising number, and forgets them.
    template <class Settle>
    void resolve(const std::vector<DeliveryStatus>& fates, const Settle& settle) {
        auto fate = fates.begin();
        std::erase_if(in_flight_, [&](Entry& entry) {
            if (fate == fates.end() || fate->number != entry.first) return false;
            settle(*fate++, entry.second);
            entry.second.clear();
            spare_.push_back(std::move(entry.second));
            return true;
        });
    }

    /// Shows `settle(record)` every packet in flight, and forgets them.
    void resolve_all(const auto& settle) {
        for (const Entry& entry : std::exchange(in_flight_, {})) settle(entry.second);
    }

    /// Null if none is in flight.
    const Record* oldest() const { return in_flight_.empty() ? nullptr : &in_flight_.front().second; }

    void for_each(const auto& visitor) const {
        for (const Entry& entry : in_flight_) visitor(entry.second);
    }

private:
    using Entry = std::pair<PacketNumber, Record>;

    Record current_;
    std::vector<Entry> in_flight_;
    std::vector<Record> spare_;
};

}  // namespace sheaf::detail
