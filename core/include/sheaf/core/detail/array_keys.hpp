#pragma once

#include <sheaf/core/detail/container.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace sheaf::detail {

/// The part of a replicated array that does not depend on its element type: one key for each element, with
/// orders that rise and leave gaps, so that an insertion moves no other element on the wire.
class ArrayKeys : public Container {
protected:
    ArrayKeys() = default;
    ArrayKeys(const ArrayKeys&) = default;
    ~ArrayKeys() override = default;

    // Each of these comes before the matching change to the values, and throws if the index is out of range.
    void insert_key(std::size_t index);
    void edit_key(std::size_t index);
    void erase_key(std::size_t index);
    /// Drops the keys for which `doomed` is true, in one pass.
    void erase_keys(const std::vector<bool>& doomed);

    /// Where an element of that order is or belongs.
    std::size_t position_of(std::int64_t order) const;
    bool holds(std::size_t index, ElementKey key) const { return index < keys_.size() && keys_[index].id == key.id; }
    void check_index(std::size_t index, std::size_t end) const;

    std::vector<ElementKey> keys_;
    std::vector<std::int64_t> edited_orders_;

private:
    void forget_edited() override { edited_orders_.clear(); }
    void list_edit(std::size_t index);
    void make_room(std::size_t index);
};

}  // namespace sheaf::detail
