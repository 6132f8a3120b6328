#pragma once

#include "authority/encode/content_cache.hpp"

#include <algorithm>
#include <vector>

namespace sheaf::detail {

/// The actors that changed since the last send, each beside its encoded update. For a channel on the shared baseline,
/// Pack then reads this small array, and not a record that may lie anywhere in memory.
class SharedUpdates {
public:
    struct Entry {
        const ActorRecord* actor = nullptr;
        Version previous_version = 0;
        Version baseline = 0;  ///< Of `update`. Zero until that is first asked for.
        ShortUpdate update;

        bool serves(Version wanted) const { return baseline == std::min(wanted, previous_version); }
    };

    /// Returns the entry's index.
    std::uint32_t add(const ActorRecord& actor) {
        entries_.push_back({&actor, actor.previous_version});
        return static_cast<std::uint32_t>(entries_.size() - 1);
    }
    void clear() { entries_.clear(); }
    const Entry& operator[](std::uint32_t index) const { return entries_[index]; }

    [[gnu::always_inline]] const ShortUpdate& update_since(std::uint32_t index, Version baseline,
                                                           ContentCache& contents) {
        Entry& entry = entries_[index];
        if (!entry.serves(baseline)) [[unlikely]] {
            entry.baseline = std::min(baseline, entry.previous_version);
            entry.update = contents.get(*entry.actor, {entry.baseline}).short_update;
        }
        return entry.update;
    }

private:
    std::vector<Entry> entries_;
};

}  // namespace sheaf::detail
