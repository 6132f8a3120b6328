#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// Where one packet's entries lie in a `SentLog`.
struct LogStretch {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
};

/// One kind of entry for all of a connection's packets in flight, in a row. Packets differ in size from tick to tick,
/// so lists of their own would go on growing long after their sum has stopped.
template <class Entry>
class SentLog {
public:
    SentLog() { entries_.reserve(first_capacity); }

    void add(const Entry& entry) { entries_.push_back(entry); }
    /// Gives what was added since the last call.
    LogStretch end_packet() {
        const std::uint64_t end = dropped_ + entries_.size();
        return {std::exchange(packet_start_, end), end};
    }
    std::span<const Entry> operator[](LogStretch stretch) const {
        return std::span(entries_).subspan(stretch.begin - dropped_, stretch.end - stretch.begin);
    }

    /// Between packets. Null means that none is in flight.
    void forget_before(const LogStretch* oldest) {
        const std::size_t dead = oldest != nullptr ? oldest->begin - dropped_ : entries_.size();
        if (2 * dead < entries_.size()) return;
        entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(dead));
        dropped_ += dead;
    }

private:
    static constexpr std::size_t first_capacity = 4096 / sizeof(Entry);

    std::vector<Entry> entries_;
    std::uint64_t dropped_ = 0;
    std::uint64_t packet_start_ = 0;
};

}  // namespace sheaf::detail
