#pragma once

#include <sheaf/replication/export.hpp>

#include "values/arena.hpp"
#include "values/value_copies.hpp"
#include "wire/field_plan.hpp"

#include <cstddef>
#include <memory>
#include <mutex>
#include <new>
#include <span>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// The rows of one class, side by side in a few large arrays. A row holds one object's values: first the version in
/// which each property last changed, then the lanes, then the rest, so that a move touches few cache lines.
class SHEAF_REPLICATION_API RowTable {
public:
    /// Sets each plan's `offset`. The plans must outlive the table.
    explicit RowTable(std::span<FieldPlan> plans);

    /// The size of a row's versions and lanes.
    std::size_t number_bytes() const { return number_bytes_; }

    /// A copy of `original`, or zeros and empty values if that is null.
    std::byte* add(const std::byte* original);
    void remove(std::byte* row);

private:
    std::byte* take_free_row();

    ClassPlan plans_;
    std::size_t number_bytes_ = 0;
    std::size_t row_bytes_ = 0;
    /// Packing, which may run on several threads, frees the rows of retained objects.
    std::mutex mutex_;
    Arena arena_;
    std::vector<std::byte*> free_rows_;
};

/// An object's properties as they are on the wire: what the server last committed, or what a client last received.
/// It owns one row of its class's table, which must outlive it.
class Snapshot {
public:
    Snapshot() = default;
    explicit Snapshot(RowTable& table) : table_(&table), row_(table.add(nullptr)) {}
    Snapshot(const Snapshot& other)
        : table_(other.table_), row_(other.row_ != nullptr ? table_->add(other.row_) : nullptr) {}
    Snapshot(Snapshot&& other) noexcept : table_(other.table_), row_(std::exchange(other.row_, nullptr)) {}
    Snapshot& operator=(Snapshot other) noexcept {
        std::swap(table_, other.table_);
        std::swap(row_, other.row_);
        return *this;
    }
    ~Snapshot() {
        if (row_ != nullptr) table_->remove(row_);
    }

    bool empty() const { return row_ == nullptr; }

    /// On the authority: by property, the version in which it last changed.
    Version* changed_at() { return at<Version>(0); }
    const Version* changed_at() const { return at<Version>(0); }
    std::span<Lane> lanes(const FieldPlan& plan) { return {at<Lane>(plan.offset), plan.lane_count}; }
    std::span<const Lane> lanes(const FieldPlan& plan) const { return {at<Lane>(plan.offset), plan.lane_count}; }
    /// Also a struct's.
    const Blob& blob(const FieldPlan& plan) const {
        if (plan.kind == FieldKind::structure) return structure(plan);
        return *at<Blob>(plan.offset);
    }
    StructCopy& structure(const FieldPlan& plan) { return *at<StructCopy>(plan.offset); }
    const StructCopy& structure(const FieldPlan& plan) const { return *at<StructCopy>(plan.offset); }
    ContainerCopy& container(const FieldPlan& plan) { return *at<ContainerCopy>(plan.offset); }
    const ContainerCopy& container(const FieldPlan& plan) const { return *at<ContainerCopy>(plan.offset); }

    /// For a blob or a struct. Only a struct needs `members`, and stamps those that differ with `version`.
    void set_blob(const FieldPlan& plan, const Blob& value, std::span<const MemberSize> members, Version version = 0);
    /// Copies one property.
    void set_from(const FieldPlan& plan, const Snapshot& other);

    /// These two are for prefetching. The second has the versions and lanes.
    const std::byte* row() const { return row_; }
    std::span<const std::byte> number_bytes() const { return {row_, table_->number_bytes()}; }

private:
    template <class T>
    T* at(std::size_t offset) const {
        return std::launder(reinterpret_cast<T*>(row_ + offset));
    }

    RowTable* table_ = nullptr;
    std::byte* row_ = nullptr;
};

}  // namespace sheaf::detail
