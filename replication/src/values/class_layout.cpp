#include "values/class_layout.hpp"

#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/run_callback.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

constexpr auto no_guid = [](const AnchorPtr& /*target*/) { return NetGuid{}; };

/// Both sides come to the same answer, since the schema holds the default values.
bool has_several_members(const Property& property, const Object* defaults) {
    if (defaults == nullptr) return false;
    BlobEncoder encoder;
    const bool is_encoded = run_callback(*defaults, property.name, [&] {
        encoder.encode(*property.type, property.address(const_cast<Object&>(*defaults)), no_guid,
                       property.inner_formats);
    });
    return is_encoded && encoder.members().size() > 1;
}

std::vector<FieldPlan> plan_fields(const Class& type) {
    std::vector<FieldPlan> plans;
    for (const Property& property : type.info().properties) {
        FieldPlan& plan = plans.emplace_back();
        if (property.kind == PropertyKind::number)
            plan = FieldPlan::of_number(*property.quantiser);
        else if (property.is_container())
            plan.kind = property.kind == PropertyKind::array ? FieldKind::array : FieldKind::map;
        else if (has_several_members(property, type.default_object()))
            plan.kind = FieldKind::structure;
        plan.condition = Condition(property.visibility);
        plan.is_interpolated = property.is_interpolated();
        if (auto* defaults = const_cast<Object*>(type.default_object());
            defaults != nullptr && property.slot != nullptr)
            plan.member_offset = static_cast<std::int32_t>(static_cast<std::byte*>(property.address(*defaults)) -
                                                           reinterpret_cast<std::byte*>(defaults));
    }
    return plans;
}

}  // namespace

ClassLayout::ClassLayout(const Class& described, std::size_t fields_before)
    : type(described),
      properties(described.info().properties),
      first_field(fields_before),
      priority(described.info().priority),
      update_interval(described.info().update_interval),
      plans_(plan_fields(described)),
      has_conditions_(std::ranges::any_of(plans_, [](const FieldPlan& plan) { return !plan.condition.is_public(); })),
      rows_(plans_),
      defaults_(rows_) {
    if (type.default_object() == nullptr) return;
    defaults_ = capture(const_cast<Object&>(*type.default_object()), no_guid);
    for (const FieldPlan& plan : plans_) {
        if (plan.is_container()) defaults_.container(plan).elements.clear();
    }
}

Field ClassLayout::field(const Snapshot& values, std::size_t index) const {
    const FieldPlan& plan = plans_[index];
    Field whole{index};
    if (plan.kind == FieldKind::number) {
        std::ranges::copy(values.lanes(plan), whole.number.lanes.begin());
    } else if (plan.is_container()) {
        whole.edit.replace = true;
        for (const auto& [id, element] : values.container(plan).elements)
            whole.edit.set.push_back({{id, element.order}, element.value});
    } else if (plan.kind == FieldKind::structure) {
        StructPatcher patcher;
        patcher.cut(values.structure(plan), defaults_.structure(plan), 0);
        whole.patch = patcher.patch();
        whole.blob = patcher.blob();
    } else {
        whole.blob = values.blob(plan);
    }
    return whole;
}

bool ClassLayout::is_default(const Snapshot& values, std::size_t index) const {
    const FieldPlan& plan = plans_[index];
    if (plan.is_container()) return values.container(plan).elements.empty();
    if (plan.kind == FieldKind::number)
        return std::ranges::equal(values.lanes(plan), defaults_.lanes(plan), [](Lane a, Lane b) { return a == b; });
    if (values.blob(plan) != defaults_.blob(plan)) return false;
    // A later patch needs the client's members to lie where the server's do.
    return plan.kind == FieldKind::blob ||
           std::ranges::equal(values.structure(plan).members, defaults_.structure(plan).members, {},
                              &StructCopy::Member::size, &StructCopy::Member::size);
}

bool ClassLayout::is_set_by_level(const Snapshot& values, std::uint64_t dirty_bits, std::size_t index) const {
    const FieldPlan& plan = plans_[index];
    if (((dirty_bits >> (index % 64)) & 1U) == 0) return false;
    if (!plan.is_container()) return plan.kind == FieldKind::number || values.blob(plan).references.empty();
    return std::ranges::all_of(values.container(plan).elements,
                               [](const auto& entry) { return entry.second.value.references.empty(); });
}

Snapshot ClassLayout::capture(Object& object, GuidOfTarget guid_of_target) const {
    Snapshot values = defaults_;
    BlobEncoder encoder;
    for (std::size_t index = 0; index < properties.size(); ++index) {
        const Property& property = properties[index];
        const FieldPlan& plan = plans_[index];
        run_callback(object, property.name, [&] {
            if (plan.is_container()) {
                property.container(object).visit_all([&](ElementKey key, ValueSource element) {
                    values.container(plan).elements[key.id] = {
                        key.order, encoder.encode(element, guid_of_target, property.inner_formats)};
                });
            } else if (plan.is_serialised()) {
                const Blob& value =
                    encoder.encode(*property.type, property.address(object), guid_of_target, property.inner_formats);
                values.set_blob(plan, value, encoder.members());
            } else {
                property.quantiser->quantise(property.address(object), values.lanes(plan).data());
            }
        });
    }
    return values;
}

const ClassLayout& ClassLayouts::of(const Class& type) {
    const auto [entry, is_new] = layouts_.try_emplace(NetView(type).serial(), type, field_count_);
    if (is_new) field_count_ += entry->second.properties.size();
    return entry->second;
}

}  // namespace sheaf::detail
