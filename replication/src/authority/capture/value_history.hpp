#pragma once

#include "authority/util/prefetch.hpp"
#include "values/class_layout.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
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
        Lane held = 0;
        std::uint32_t distance = 0;  ///< Back to the object's entry before this one.
        Version older_version = 0;
        std::uint16_t property = 0;
        std::uint8_t lane = 0;

        /// `own` is the head that led to this entry.
        Head older(const Head& own) const { return {own.position - distance, older_version}; }
    };

    void add(Head& head, Version version, std::size_t property, std::size_t lane, Lane held) {
        Entry& entry = entries_[place_of(end_)];
        entry.held = held;
        // An entry that is further back than the ring is long counts as overwritten.
        entry.distance = static_cast<std::uint32_t>(std::min<std::uint64_t>(end_ - head.position, 2 * max_entries));
        entry.older_version = std::exchange(head.version, version);
        entry.property = static_cast<std::uint16_t>(property);
        entry.lane = static_cast<std::uint8_t>(lane);
        head.position = end_++;
        constexpr std::size_t entries_ahead = 32;
        prefetch_line(&entries_[place_of(end_ + entries_ahead)]);
    }

    /// Null if the ring has since overwritten it.
    const Entry* find(const Head& head) const {
        const bool is_kept = head.position >= first_ && end_ - head.position <= entries_.size();
        return is_kept ? &entries_[place_of(head.position)] : nullptr;
    }

    /// The entries of one change are adjacent, so two lines cover a vector's.
    void prefetch_newest(const Head& head) const {
        prefetch_line(&entries_[place_of(head.position)].lane);
        prefetch_line(&entries_[place_of(head.position - 2)]);
    }

    /// Loads the older entries since that version in one sweep, unless `walks` walks through them would cost less.
    void prefetch_since(Version baseline, std::size_t walks) const;
    /// Grows the ring to hold about one round trip of changes at this tick's rate.
    void end_version(Version version);

private:
    static constexpr std::uint64_t max_entries = std::uint64_t{1} << 19U;

    /// The size is a power of two.
    std::size_t place_of(std::uint64_t position) const { return position & (entries_.size() - 1); }

    std::vector<Entry> entries_ = std::vector<Entry>(4096);
    std::uint64_t first_ = 0;
    std::uint64_t end_ = 0;
    std::array<std::uint64_t, 16> version_ends_{};  ///< Of the last few versions, each at its number modulo the size.
    Version last_version_ = 0;
};

}  // namespace sheaf::detail
