#pragma once

#include "authority/capture/records.hpp"
#include "wire/bit_rope.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace sheaf::detail {

/// Large property values in their encoded form. One lives for as long as any bunch needs it, so connections share it
/// even if they start on it in different ticks or from different baselines.
class LargeValues {
public:
    /// Smaller ones are copied into each bunch. It is above the size of a packet.
    static constexpr std::size_t min_bytes = 4096;

    struct Key {
        NetGuid object;
        std::size_t property = 0;
        Version changed_at = 0;
        Version edits_since = 0;            ///< Zero for the whole value.
        std::uint64_t retained_serial = 0;  ///< Zero unless the value is in a `RetainedObject`.

        auto operator<=>(const Key&) const = default;
    };
    struct Encoded {
        BitString bits;
        std::vector<NetGuid> static_targets;  ///< Of its references. Those may need exports.
        bool has_too_many_references = false;
    };

    std::shared_ptr<const Encoded> find(const Key& key) const {
        const std::scoped_lock lock(mutex_);
        const auto found = values_.find(key);
        return found != values_.end() ? found->second.lock() : nullptr;
    }
    void add(const Key& key, const std::shared_ptr<const Encoded>& value) {
        const std::scoped_lock lock(mutex_);
        values_[key] = value;
    }
    /// Unlike the others, it must not be called while connections are being packed.
    void forget_unused() {
        std::erase_if(values_, [](const auto& entry) { return entry.second.expired(); });
    }

private:
    mutable std::mutex mutex_;
    std::map<Key, std::weak_ptr<const Encoded>> values_;
};

}  // namespace sheaf::detail
