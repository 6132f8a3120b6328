#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// Maps the ids of peers or connections to values, in rising order of id. Each layer looks its peer up for every
/// packet, so the values lie side by side: a node-based map would cost several cache misses a lookup.
/// `insert` and `erase` move the values, and so invalidate pointers to them.
template <class Value>
class IdMap {
public:
    using Id = std::uint32_t;

    /// Null if there is none.
    [[nodiscard]] Value* find(Id id) { return const_cast<Value*>(std::as_const(*this).find(id)); }
    [[nodiscard]] const Value* find(Id id) const {
        const std::size_t index = lower_bound(id);
        return index < ids_.size() && ids_[index] == id ? &values_[index] : nullptr;
    }

    /// The id must be in the map.
    [[nodiscard]] Value& at(Id id) { return const_cast<Value&>(std::as_const(*this).at(id)); }
    [[nodiscard]] const Value& at(Id id) const {
        assert(find(id) != nullptr);
        return values_[lower_bound(id)];
    }

    /// The id must not be in the map.
    void insert(Id id, Value value) {
        assert(find(id) == nullptr);
        const auto index = static_cast<std::ptrdiff_t>(lower_bound(id));
        values_.insert(values_.begin() + index, std::move(value));
        ids_.insert(ids_.begin() + index, id);
    }

    /// Returns whether the id was in the map.
    bool erase(Id id) {
        if (find(id) == nullptr) return false;
        const auto index = static_cast<std::ptrdiff_t>(lower_bound(id));
        values_.erase(values_.begin() + index);
        ids_.erase(ids_.begin() + index);
        return true;
    }

    [[nodiscard]] std::size_t size() const { return ids_.size(); }
    [[nodiscard]] std::span<const Id> ids() const { return ids_; }
    [[nodiscard]] std::span<Value> values() { return values_; }
    [[nodiscard]] std::span<const Value> values() const { return values_; }

private:
    [[nodiscard]] std::size_t lower_bound(Id id) const {
        if (ids_.empty()) return 0;
        // Ids are handed out in sequence, so until somebody leaves, an id gives its own position.
        const std::size_t guess = id - ids_.front();
        if (guess < ids_.size() && ids_[guess] == id) return guess;
        return static_cast<std::size_t>(std::ranges::lower_bound(ids_, id) - ids_.begin());
    }

    std::vector<Id> ids_;
    std::vector<Value> values_;
};

}  // namespace sheaf::detail
