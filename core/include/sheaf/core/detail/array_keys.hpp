#pragma once

#include <sheaf/core/detail/container.hpp>
#include <sheaf/core/export.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <vector>

namespace sheaf::detail {

/// The part of a replicated array that does not depend on its element type: one key for each element. The keys' orders
/// increase with gaps between them, so an insertion usually changes no other element's key.
class SHEAF_CORE_API ArrayKeys : public Container {
protected:
    ArrayKeys();
    ArrayKeys(const ArrayKeys& other);
    ~ArrayKeys() override;

    // Call each of these before the matching change to the values. They throw if the index is out of range.
    void insert_key(std::size_t index);
    void edit_key(std::size_t index);
    void erase_key(std::size_t index);
    /// Removes the keys for which `erased` is true, in one pass.
    void erase_keys(const std::vector<bool>& erased);
    void erase_all_keys();

    /// The index of the element with that order, or the index at which it would be inserted.
    std::size_t position_of(std::int64_t order) const;
    bool holds(std::size_t index, ElementKey key) const { return index < keys_.size() && keys_[index].id == key.id; }
    void check_index(std::size_t index, std::size_t end) const;

    // On a client, an update only appends keys and marks removed ones as vacant. `merge_keys` then restores the order,
    // so the update costs one pass over the array however many elements it inserts or removes.
    void append_key(ElementKey key);
    void vacate(std::size_t index);
    void clear_keys();
    /// The elements from `first` on are to be replaced by those at `sources`.
    struct Rearrangement {
        std::size_t first = 0;
        std::vector<std::size_t> sources{};

        template <class T>
        void apply_to(std::vector<T>& elements) const {
            std::vector<T> tail;
            tail.reserve(sources.size());
            for (const std::size_t source : sources) tail.push_back(std::move(elements[source]));
            elements.erase(elements.begin() + static_cast<std::ptrdiff_t>(first), elements.end());
            std::move(tail.begin(), tail.end(), std::back_inserter(elements));
        }
    };
    /// Sorts the keys, drops the vacant ones, and returns the same rearrangement to apply to the values.
    Rearrangement merge_keys();

    std::vector<ElementKey> keys_;
    std::vector<std::int64_t> edited_orders_;

private:
    void forget_edited() override { edited_orders_.clear(); }
    void list_edit(std::size_t index);
    void make_room(std::size_t index);

    static constexpr std::size_t no_vacancy = ~std::size_t{0};
    std::size_t unmerged_ = 0;  ///< Keys at the end that may be out of order.
    std::size_t first_vacancy_ = no_vacancy;
};

}  // namespace sheaf::detail
