#pragma once

#include "authority/util/prefetch.hpp"
#include "values/snapshot.hpp"

#include <cstdint>
#include <vector>

namespace sheaf::detail {

/// The values that numbers held in recent versions. A client may hold any of them, so they decide how many low bits an
/// update needs. One ring serves all objects, so its size follows the rate of change and an idle object costs nothing.
class ValueHistory {
public:
    /// The start of one object's entries, which run from new to old.
    struct Head {
        std::uint64_t position = 0;
        Version version = 0;  ///< The version that replaced the entry's value.
    };
    struct Entry {
        Head older;
        Lane held = 0;
        std::uint16_t property = 0;
        std::uint8_t lane = 0;
    };

    void add(Head& head, Version version, std::size_t property, std::size_t lane, Lane held) {
        entries_[place_of(end_)] = {head, held, static_cast<std::uint16_t>(property), static_cast<std::uint8_t>(lane)};
        head = {end_++, version};
    }

    /// Null if the ring has since overwritten it.
    const Entry* find(const Head& head) const {
        const bool is_kept = head.position >= first_ && end_ - head.position <= entries_.size();
        return is_kept ? &entries_[place_of(head.position)] : nullptr;
    }

    /// The entries of one change are adjacent, so two lines cover a vector's.
    void prefetch_newest(const Head& head) const {
        prefetch(entries_[place_of(head.position)]);
        prefetch(entries_[place_of(head.position - 2)]);
    }

    /// Grows the ring to hold about one round trip of changes at this tick's rate.
    void end_tick();

private:
    /// The size is a power of two.
    std::size_t place_of(std::uint64_t position) const { return position & (entries_.size() - 1); }

    std::vector<Entry> entries_ = std::vector<Entry>(4096);
    std::uint64_t first_ = 0;
    std::uint64_t end_ = 0;
    std::uint64_t end_of_last_tick_ = 0;
};

}  // namespace sheaf::detail
