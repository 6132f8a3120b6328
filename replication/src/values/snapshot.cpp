#include "values/snapshot.hpp"

#include <sheaf/core/detail/run_callback.hpp>

#include <algorithm>
#include <sheaf/core/detail/net_view.hpp>

namespace sheaf::detail {

ContainerEdit ContainerCopy::edit_since(Version baseline) const {
    ContainerEdit edit{.replace = baseline == 0};
    if (edit.replace) {
        for (const auto& [id, element] : elements) edit.set.push_back({{id, element.order}, element.value});
        return edit;
    }
    std::vector<std::uint64_t> ids;
    for (auto each = edits.rbegin(); each != edits.rend() && each->version > baseline; ++each) ids.push_back(each->id);
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
    for (const std::uint64_t id : ids) {
        const auto element = elements.find(id);
        if (element == elements.end())
            edit.removed.push_back(id);
        else
            edit.set.push_back({{id, element->second.order}, element->second.value});
    }
    return edit;
}

ClassLayout::ClassLayout(const Class& described) : type(described), properties(described.info().properties) {
    const auto append = [&](auto& storage, std::size_t count) {
        offsets.push_back(static_cast<std::uint32_t>(storage.size()));
        storage.resize(storage.size() + count);
    };
    for (const Property& property : properties) {
        if (property.kind == PropertyKind::number)
            append(defaults.lanes, property.quantiser->lane_bits.size());
        else if (property.kind == PropertyKind::blob)
            append(defaults.blobs, 1);
        else
            append(defaults.containers, 1);
        has_conditions = has_conditions || property.visibility != Visibility::everyone;
    }
    if (type.default_object() == nullptr) return;
    defaults = capture(const_cast<Object&>(*type.default_object()), [](const AnchorPtr&) { return NetGuid{}; });
    for (ContainerCopy& container : defaults.containers) container.elements.clear();
}

Field ClassLayout::field(const Snapshot& values, std::size_t index) const {
    Field whole{index};
    if (properties[index].is_container())
        whole.edit = container(values, index).edit_since(0);
    else if (properties[index].kind == PropertyKind::blob)
        whole.blob = blob(values, index);
    else
        std::ranges::copy(lanes(values, index), whole.number.lanes.begin());
    return whole;
}

bool ClassLayout::is_default(const Snapshot& values, std::size_t index) const {
    if (properties[index].is_container()) return container(values, index).elements.empty();
    if (properties[index].kind == PropertyKind::blob) return blob(values, index) == blob(defaults, index);
    return std::ranges::equal(lanes(values, index), lanes(defaults, index));
}

bool ClassLayout::is_set_by_level(const Snapshot& values, std::uint64_t dirty_bits, std::size_t index) const {
    if (((dirty_bits >> (index % 64)) & 1U) == 0) return false;
    if (!properties[index].is_container())
        return properties[index].kind == PropertyKind::number || blob(values, index).references.empty();
    return std::ranges::all_of(container(values, index).elements,
                               [](const auto& entry) { return entry.second.value.references.empty(); });
}

Snapshot ClassLayout::capture(Object& object, GuidOfTarget guid_of_target) const {
    Snapshot values = defaults;
    BlobEncoder encoder;
    for (std::size_t index = 0; index < properties.size(); ++index) {
        const Property& property = properties[index];
        run_callback(object, property.name, [&] {
            if (property.is_container()) {
                property.container(object).visit_all([&](ElementKey key, ValueSource element) {
                    container(values, index).elements[key.id] = {key.order, encoder.encode(element, guid_of_target)};
                });
            } else if (property.kind == PropertyKind::blob) {
                blob(values, index) = encoder.encode(*property.type, property.address(object), guid_of_target);
            } else {
                property.quantiser->quantise(property.address(object), lanes(values, index).data());
            }
        });
    }
    return values;
}

const ClassLayout& ClassLayouts::of(const Class& type) {
    return layouts_.try_emplace(NetView(type).serial(), type).first->second;
}

}  // namespace sheaf::detail
