#pragma once

#include <sheaf/core/detail/array_keys.hpp>
#include <sheaf/core/detail/value_codec.hpp>

#include <cstddef>
#include <initializer_list>
#include <utility>
#include <vector>

namespace sheaf {

/// A replicated sequence that sends only the elements that changed. Clients see the same order.
/// An index out of range throws `std::out_of_range`.
template <class T>
class ReplicatedArray final : public detail::ArrayKeys {
public:
    using Element = T;

    ReplicatedArray() = default;
    ReplicatedArray(std::initializer_list<T> values) { assign(values); }
    ReplicatedArray(const ReplicatedArray&) = default;
    ~ReplicatedArray() override = default;

    /// Replaces every element, so prefer single edits.
    ReplicatedArray& operator=(const ReplicatedArray& other) {
        if (this != &other) assign(other.values_);
        return *this;
    }
    void assign(std::vector<T> values) {
        clear();
        for (std::size_t i = 0; i < values.size(); ++i) insert_key(i);
        values_ = std::move(values);
    }

    const std::vector<T>& get() const { return values_; }
    std::size_t size() const { return values_.size(); }
    bool empty() const { return values_.empty(); }
    auto begin() const { return values_.cbegin(); }
    auto end() const { return values_.cend(); }
    decltype(auto) operator[](std::size_t index) const { return values_.at(index); }

    /// Marks one element dirty and returns it. Don't keep the reference past the tick.
    decltype(auto) edit(std::size_t index) {
        edit_key(index);
        return values_[index];
    }
    void set(std::size_t index, T value) { edit(index) = std::move(value); }

    void push_back(T value) { insert(size(), std::move(value)); }
    void insert(std::size_t index, T value) {
        insert_key(index);
        values_.insert(at(values_, index), std::move(value));
    }

    void erase(std::size_t index) {
        erase_key(index);
        values_.erase(at(values_, index));
    }
    void pop_back() { erase(size() - 1); }
    /// Returns how many elements it removed.
    template <class Predicate>
    std::size_t erase_if(const Predicate& predicate) {
        std::vector<bool> erased;
        for (const auto& value : std::as_const(values_)) erased.push_back(predicate(value));
        erase_keys(erased);
        std::vector<T> kept;
        for (std::size_t i = 0; i < erased.size(); ++i) {
            if (!erased[i]) kept.push_back(std::move(values_[i]));
        }
        values_ = std::move(kept);
        return erased.size() - size();
    }
    void clear() {
        erase_all_keys();
        values_.clear();
    }

private:
    template <class Vector>
    static auto at(Vector& vector, std::size_t index) {
        return vector.begin() + static_cast<std::ptrdiff_t>(index);
    }

    void visit(std::size_t index, detail::ElementSink sink) const {
        sink(keys_[index], [&](detail::ValueWriter& out) { detail::write_value<T>(out, values_[index]); });
    }
    void visit_all(detail::ElementSink sink) const override {
        for (std::size_t i = 0; i < size(); ++i) visit(i, sink);
    }
    void visit_edited(detail::ElementSink sink) const override {
        for (const std::int64_t order : edited_orders_) {
            const std::size_t index = position_of(order);
            if (index < size() && keys_[index].order == order) visit(index, sink);
        }
    }

    void place(detail::ElementKey key, detail::ValueReader& element) override {
        const std::size_t index = position_of(key.order);
        T value = detail::read_value<T>(element);
        if (holds(index, key)) {
            values_[index] = std::move(value);
        } else {
            append_key(key);
            values_.push_back(std::move(value));
        }
    }
    void displace(detail::ElementKey key, detail::ValueReader& /*element*/) override {
        const std::size_t index = position_of(key.order);
        if (holds(index, key)) vacate(index);
    }
    void displace_all() override {
        clear_keys();
        values_.clear();
    }
    void finish_update() override { merge_keys().apply_to(values_); }

    std::vector<T> values_;
};

}  // namespace sheaf
