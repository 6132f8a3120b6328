#pragma once

#include "values/snapshot.hpp"

#include <sheaf/core/detail/class_info.hpp>
#include <sheaf/core/object/class.hpp>
#include <sheaf/net/detail/prefetch.hpp>
#include <sheaf/replication/export.hpp>

#include <algorithm>
#include <span>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// A class's plan for each property, the table of its snapshots, and its defaults.
class SHEAF_REPLICATION_API ClassLayout {
public:
    explicit ClassLayout(const Class& described, std::size_t fields_before = 0);

    const Class& type;
    const std::span<const Property> properties;
    /// Numbers the properties of all classes in one `ClassLayouts`, for tables with an entry for each.
    const std::size_t first_field;
    /// Copies of the class's, since a destroyed actor's channel may outlast that.
    const float priority;
    const Seconds update_interval;

    ClassPlan plans() const { return plans_; }
    const FieldPlan& operator[](std::size_t index) const { return plans_[index]; }
    bool has_conditions() const { return has_conditions_; }
    /// What an omitted property means. References are null and containers empty, whatever the default object holds.
    const Snapshot& defaults() const { return defaults_; }

    /// The property's whole value.
    Field field(const Snapshot& values, std::size_t index) const;
    bool is_default(const Snapshot& values, std::size_t index) const;
    /// Whether a level's file set the property, given the object's dirty bits as the level opens. Both sides then have
    /// the value, so it is not sent. References are the exception, since only the server can give their GUIDs.
    bool is_set_by_level(const Snapshot& values, std::uint64_t dirty_bits, std::size_t index) const;

    /// All of a live object's properties.
    Snapshot capture(Object& object, GuidOfTarget guid_of_target) const;

private:
    std::vector<FieldPlan> plans_;
    bool has_conditions_ = false;
    RowTable rows_;
    Snapshot defaults_;
};

/// Prefetches a property's value in an object and in its row. The addresses need not be valid.
inline void prefetch_property(const FieldPlan& plan, const void* object, const void* row) {
    // A vector often lies across two cache lines.
    const std::size_t last_lane = std::max<std::size_t>(plan.lane_count, 1) - 1;
    prefetch_offset(object, plan.member_offset);
    prefetch_offset(row, plan.offset);
    if (plan.kind == FieldKind::structure) prefetch_offset(row, plan.offset + sizeof(StructCopy) - 1);
    if (last_lane == 0) return;
    prefetch_offset(object, plan.member_offset + static_cast<std::ptrdiff_t>(last_lane * sizeof(float)));
    prefetch_offset(row, static_cast<std::ptrdiff_t>(plan.offset + last_lane * sizeof(Lane)));
}

class SHEAF_REPLICATION_API ClassLayouts {
public:
    ClassLayouts() = default;
    ClassLayouts(const ClassLayouts&) = delete;
    ClassLayouts& operator=(const ClassLayouts&) = delete;

    const ClassLayout& of(const Class& type);

private:
    /// By serial, since a class that is loaded later may get an unloaded one's address.
    std::unordered_map<std::uint64_t, ClassLayout> layouts_;
    std::size_t field_count_ = 0;
};

}  // namespace sheaf::detail
