#pragma once

#include <sheaf/core/detail/container.hpp>
#include <sheaf/core/detail/value_codec.hpp>

#include <cstddef>
#include <initializer_list>
#include <map>
#include <utility>
#include <vector>

namespace sheaf {

/// A replicated map, ordered by key, that sends only the entries that changed.
template <class Key, class T>
class ReplicatedMap final : public detail::Container {
public:
    using Element = std::pair<Key, T>;

    ReplicatedMap() = default;
    ReplicatedMap(std::initializer_list<Element> entries) {
        for (const auto& [key, value] : entries) set(key, value);
    }
    ReplicatedMap(const ReplicatedMap&) = default;
    ~ReplicatedMap() override = default;

    /// Replaces every entry, so prefer single edits.
    ReplicatedMap& operator=(const ReplicatedMap& other) {
        if (this == &other) return *this;
        clear();
        for (const auto& [key, value] : other) set(key, value);
        return *this;
    }

    const std::map<Key, T>& get() const { return values_; }
    std::size_t size() const { return values_.size(); }
    bool empty() const { return values_.empty(); }
    auto begin() const { return values_.cbegin(); }
    auto end() const { return values_.cend(); }
    bool contains(const Key& key) const { return values_.contains(key); }
    /// Throws `std::out_of_range` if there is no such key.
    const T& at(const Key& key) const { return values_.at(key); }
    /// Null if there is no such key.
    const T* find(const Key& key) const {
        const auto entry = values_.find(key);
        return entry == values_.end() ? nullptr : &entry->second;
    }

    /// Marks one value dirty and returns it, adding the key if it is missing. Don't keep the reference past the tick.
    T& edit(const Key& key) {
        if (note_edit(size())) edited_.push_back(key);
        const auto [id, added] = ids_.try_emplace(key);
        if (added) id->second = take_id();
        return values_[key];
    }
    void set(const Key& key, T value) { edit(key) = std::move(value); }

    /// Returns whether the key was there.
    bool erase(const Key& key) {
        const auto id = ids_.find(key);
        if (id == ids_.end()) return false;
        note_removal(id->second, size());
        values_.erase(key);
        ids_.erase(id);
        return true;
    }
    void clear() {
        for (const auto& [key, id] : ids_) note_removal(id, size());
        displace_all();
    }

private:
    void visit(const Key& key, std::uint64_t id, detail::ElementSink sink) const {
        sink({id, detail::ElementKey::natural_order(id)},
             [&](detail::ValueWriter& out) { detail::write_pair(out, key, values_.at(key)); });
    }
    void visit_all(detail::ElementSink sink) const override {
        for (const auto& [key, id] : ids_) visit(key, id, sink);
    }
    void visit_edited(detail::ElementSink sink) const override {
        for (const Key& key : edited_) {
            if (const auto id = ids_.find(key); id != ids_.end()) visit(key, id->second, sink);
        }
    }
    void forget_edited() override { edited_.clear(); }

    void place(detail::ElementKey key, detail::ValueReader& element) override {
        auto entry = detail::read_value<Element>(element);
        ids_[entry.first] = key.id;
        values_[entry.first] = std::move(entry.second);
    }
    void displace(detail::ElementKey /*key*/, detail::ValueReader& element) override {
        const auto entry = detail::read_value<Element>(element);
        ids_.erase(entry.first);
        values_.erase(entry.first);
    }
    void displace_all() override {
        ids_.clear();
        values_.clear();
    }

    std::map<Key, T> values_;
    std::map<Key, std::uint64_t> ids_;
    std::vector<Key> edited_;
};

}  // namespace sheaf
