#pragma once

#include "values/class_layout.hpp"

#include <sheaf/core/detail/object_state.hpp>

#include <map>
#include <span>
#include <vector>

namespace sheaf::detail {

/// An object's snapshot, with what is needed to read it. The base of both sides' records.
struct ObjectCopy : NetRecord {
    Object* object = nullptr;  ///< Null once it is freed, and where a client lacks it.
    const ClassLayout* layout = nullptr;
    NetGuid guid;
    Snapshot values;
};

/// Which values refer to each GUID, so that a target's arrival or end costs only its referrers.
class ReferrerIndex {
public:
    struct Referrer {
        ObjectCopy* holder = nullptr;
        std::size_t property = 0;
        std::uint64_t element = 0;  ///< Its id, if the property is a container.

        bool operator==(const Referrer&) const = default;
    };

    void add(Referrer referrer, const Blob& value) { count(referrer, value, 1); }
    void remove(Referrer referrer, const Blob& value) { count(referrer, value, -1); }
    void add_all(ObjectCopy& holder) { count_all(holder, 1); }
    void remove_all(ObjectCopy& holder) { count_all(holder, -1); }

    /// The values that refer to any of the targets, each once. They come by holder's GUID, property and element.
    std::vector<Referrer> referrers_of(std::span<const NetGuid> targets);

    /// Calls `visitor(target, referrer)` for every reference.
    void for_each(const auto& visitor) const {
        for (const auto& [key, entry] : entries_)
            visitor(key.target, Referrer{entry.holder, key.property, key.element});
    }

    /// Calls `visitor(referrer)` for every reference to that target. Unlike `referrers_of`, it counts no work.
    void for_each_referrer(NetGuid target, const auto& visitor) const {
        for (auto each = entries_.lower_bound({target}); each != entries_.end() && each->first.target == target; ++each)
            visitor(Referrer{each->second.holder, each->first.property, each->first.element});
    }
    /// Whether the property, or any element of it, refers to the target.
    [[nodiscard]] bool refers_to(NetGuid target, NetGuid holder, std::size_t property) const {
        const auto found = entries_.lower_bound({target, holder, property});
        return found != entries_.end() && Key{target, holder, property, found->first.element} == found->first;
    }
    /// How many references it has added, removed and looked up.
    std::uint64_t references_visited() const { return references_visited_; }

private:
    struct Key {
        NetGuid target;
        NetGuid holder;
        std::size_t property = 0;
        std::uint64_t element = 0;

        auto operator<=>(const Key&) const = default;
    };
    struct Entry {
        ObjectCopy* holder = nullptr;
        std::ptrdiff_t count = 0;
    };

    void count(Referrer referrer, const Blob& value, std::ptrdiff_t step);
    void count_all(ObjectCopy& holder, std::ptrdiff_t step);

    std::map<Key, Entry> entries_;
    std::uint64_t references_visited_ = 0;
};

}  // namespace sheaf::detail
