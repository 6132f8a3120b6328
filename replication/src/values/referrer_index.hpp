#pragma once

#include "values/snapshot.hpp"

#include <compare>
#include <cstddef>
#include <map>
#include <vector>

namespace sheaf::detail {

/// An object's snapshot, with what is needed to read it. The base of both sides' records.
struct ObjectCopy : NetRecord {
    Object* object = nullptr;  ///< Null once it is freed, and where a client lacks it.
    const ClassLayout* layout = nullptr;
    NetGuid guid;
    Snapshot values;
};

/// Which properties refer to each GUID, so that a target's arrival or end costs only its referrers.
class ReferrerIndex {
public:
    struct Referrer {
        ObjectCopy* holder = nullptr;
        std::size_t property = 0;
    };

    void add(Referrer referrer, const Blob& value) { count(referrer, value, 1); }
    void remove(Referrer referrer, const Blob& value) { count(referrer, value, -1); }
    void add_all(ObjectCopy& holder) { count_all(holder, 1); }
    void remove_all(ObjectCopy& holder) { count_all(holder, -1); }

    /// By the holders' GUIDs, then by property.
    std::vector<Referrer> referrers_of(NetGuid target) const;
    /// Calls `visitor(target, referrer)` for every reference.
    void for_each(const auto& visitor) const {
        for (const auto& [key, entry] : entries_) visitor(key.target, Referrer{entry.holder, key.property});
    }

private:
    struct Key {
        NetGuid target;
        NetGuid holder;
        std::size_t property = 0;

        auto operator<=>(const Key&) const = default;
    };
    struct Entry {
        ObjectCopy* holder = nullptr;
        std::ptrdiff_t count = 0;
    };

    void count(Referrer referrer, const Blob& value, std::ptrdiff_t step);
    void count_all(ObjectCopy& holder, std::ptrdiff_t step);

    std::map<Key, Entry> entries_;
};

}  // namespace sheaf::detail
