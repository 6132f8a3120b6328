#include "values/snapshot.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace sheaf::detail {
namespace {

/// Calls `visit` with the type in which a row keeps a property that is no number.
void with_stored_type(const FieldPlan& plan, const auto& visit) {
    if (plan.kind == FieldKind::blob)
        visit(std::type_identity<Blob>());
    else if (plan.kind == FieldKind::structure)
        visit(std::type_identity<StructCopy>());
    else if (plan.is_container())
        visit(std::type_identity<ContainerCopy>());
}

}  // namespace

RowTable::RowTable(std::span<FieldPlan> plans) : plans_(plans) {
    row_bytes_ = (plans.size() / 2 + 1) * sizeof(Lane);
    const auto place = [&](FieldPlan& plan, std::size_t bytes) {
        plan.offset = static_cast<std::uint32_t>(std::exchange(row_bytes_, row_bytes_ + bytes));
    };
    for (FieldPlan& plan : plans) {
        if (plan.kind == FieldKind::number) place(plan, plan.lane_count * sizeof(Lane));
    }
    number_bytes_ = row_bytes_;
    for (FieldPlan& plan : plans)
        with_stored_type(plan, [&]<class T>(std::type_identity<T>) { place(plan, sizeof(T)); });
}

std::byte* RowTable::take_free_row() {
    const std::scoped_lock lock(mutex_);
    if (free_rows_.empty()) return arena_.allocate(row_bytes_);
    std::byte* const row = free_rows_.back();
    free_rows_.pop_back();
    return row;
}

std::byte* RowTable::add(const std::byte* original) {
    std::byte* const row = take_free_row();
    if (original != nullptr)
        std::memcpy(row, original, number_bytes_);
    else
        std::memset(row, 0, number_bytes_);
    for (const FieldPlan& plan : plans_) {
        with_stored_type(plan, [&]<class T>(std::type_identity<T>) {
            if (original != nullptr)
                new (row + plan.offset) T(*std::launder(reinterpret_cast<const T*>(original + plan.offset)));
            else
                new (row + plan.offset) T();
        });
    }
    return row;
}

void RowTable::remove(std::byte* row) {
    for (const FieldPlan& plan : plans_) {
        with_stored_type(plan, [&]<class T>(std::type_identity<T>) {
            std::destroy_at(std::launder(reinterpret_cast<T*>(row + plan.offset)));
        });
    }
    const std::scoped_lock lock(mutex_);
    free_rows_.push_back(row);
}

void Snapshot::set_blob(const FieldPlan& plan, const Blob& value, std::span<const MemberSize> members,
                        Version version) {
    if (plan.kind == FieldKind::structure)
        structure(plan).assign(value, members, version);
    else
        *at<Blob>(plan.offset) = value;
}

void Snapshot::set_from(const FieldPlan& plan, const Snapshot& other) {
    if (plan.kind == FieldKind::number) std::ranges::copy(other.lanes(plan), lanes(plan).begin());
    with_stored_type(plan, [&]<class T>(std::type_identity<T>) { *at<T>(plan.offset) = *other.at<T>(plan.offset); });
}

}  // namespace sheaf::detail
