#pragma once

#include <sheaf/net/detail/packet_stream.hpp>
#include <sheaf/net/detail/prefetch.hpp>

#include <algorithm>
#include <cassert>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// What each packet in flight carried. Records are reused with their capacity; `Record` has `clear()`.
template <class Record>
class InFlight {
public:
    /// The record of the packet being written.
    Record& current() { return current_; }

    void finish(PacketNumber number) {
        assert(in_flight_.empty() || in_flight_.back().first < number);
        in_flight_.emplace_back(number, std::move(current_));
        current_ = {};
        if (spare_.empty()) return;
        current_ = std::move(spare_.back());
        spare_.pop_back();
    }

    /// Calls `visit(status, record)` for each of these packets, which come by rising number, and forgets them.
    template <class Visit>
    void resolve(const std::vector<DeliveryStatus>& statuses, const Visit& visit) {
        auto status = statuses.begin();
        std::erase_if(in_flight_, [&](Entry& entry) {
            // A stream that has outlived a restart reports packets that have no record here.
            while (status != statuses.end() && status->number < entry.first) ++status;
            if (status == statuses.end() || status->number != entry.first) return false;
            visit(*status++, entry.second);
            entry.second.clear();
            spare_.push_back(std::move(entry.second));
            return true;
        });
    }

    /// Calls `visit(record)` for every packet in flight, and forgets them.
    void resolve_all(const auto& visit) {
        for (const Entry& entry : std::exchange(in_flight_, {})) visit(entry.first, entry.second);
    }

    void prefetch_ends() const {
        if (in_flight_.capacity() > 0)
            prefetch_range(in_flight_.data(), in_flight_.data() + std::min<std::size_t>(in_flight_.capacity(), 2));
        if (spare_.capacity() > 0) prefetch_range(spare_.data(), spare_.data() + 1);
    }
    /// Null if none is in flight.
    const Record* oldest() const { return in_flight_.empty() ? nullptr : &in_flight_.front().second; }

    /// Null unless that packet is in flight.
    [[nodiscard]] const Record* find(PacketNumber number) const {
        const auto found = std::ranges::lower_bound(in_flight_, number, {}, &Entry::first);
        return found != in_flight_.end() && found->first == number ? &found->second : nullptr;
    }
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
