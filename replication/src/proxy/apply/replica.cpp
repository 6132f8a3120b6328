#include "proxy/apply/replica.hpp"

#include "proxy/apply/proxy_channel.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_driver.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/detail/test_hooks.hpp>
#include <sheaf/replication/detail/world_guids.hpp>
#include <sheaf/replication/limits.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

/// What a `Ref` property points at now.
const Object* live_target(const Property& property, Object& object) {
    const Object* target = nullptr;
    BlobEncoder().encode(*property.type, property.address(object), [&](const AnchorPtr& each) {
        target = each.object();
        return NetGuid{};
    });
    return target;
}

/// The ids that an edit takes out of a container, newest first.
std::vector<std::uint64_t> removed_ids(const ContainerCopy& copy, const ContainerEdit& edit) {
    std::vector<std::uint64_t> ids = edit.removed;
    if (edit.replace) {
        for (const auto& [id, element] : copy.elements) {
            const auto id_of = [](const ElementUpdate& each) { return each.key.id; };
            if (!std::ranges::binary_search(edit.set, id, {}, id_of)) ids.push_back(id);
        }
    }
    std::ranges::reverse(ids);
    return ids;
}

/// A server that gives two elements one order, or an element another key, leaves strays in the live container, which
/// could then grow without bound. They are looked for once in a container's length of edits, so that edits stay cheap.
bool has_strays(ContainerAccess live, ContainerCopy& copy, std::size_t edits) {
    copy.edits_since_count += edits;
    if (copy.edits_since_count < copy.elements.size()) return false;
    copy.edits_since_count = 0;
    std::size_t count = 0;
    live.visit_all([&](ElementKey /*key*/, FunctionRef<void(ValueWriter&)> /*write*/) { ++count; });
    return count > copy.elements.size();
}

}  // namespace

void ReplicaWriter::keep_level_values(Object& object) {
    const std::uint64_t dirty_bits = NetView(object).dirty_bits();
    if (dirty_bits == 0 && std::ranges::none_of(object.type().info().properties, &Property::takes_indices)) return;
    const ClassLayout& layout = layouts_.of(object.type());
    const Snapshot values = layout.capture(object, [](const AnchorPtr&) { return NetGuid{}; });
    notifications_.add_initial_elements(object, layout, values, [](std::size_t /*index*/) { return true; });
    for (std::size_t index = 0; index < layout.properties.size(); ++index) {
        if (layout.is_set_by_level(values, dirty_bits, index))
            level_values_[&object].push_back(layout.field(values, index));
    }
}

const Field* ReplicaWriter::find_level_value(const Replica& replica, std::size_t index) const {
    if (!replica.guid.is_static()) return nullptr;
    const auto fields = level_values_.find(replica.object);
    if (fields == level_values_.end() || !replica.channel->may_see(replica.layout->properties[index])) return nullptr;
    const auto field = std::ranges::find(fields->second, index, &Field::index);
    return field != fields->second.end() ? &*field : nullptr;
}

void ReplicaWriter::attach(Replica& replica, const ClassLayout& layout, Object* object) {
    replica.layout = &layout;
    replica.object = object;
    if (object == nullptr) return;
    forget(*object);
    NetView(*object).set_record(&replica);
    take_values(replica);
    guids_.bind(replica.guid, *object);
    referrers_.add_all(replica);
}

void ReplicaWriter::take_values(Replica& replica) {
    Object& object = *replica.object;
    // One that another channel has made in this update starts from its defaults again.
    if (object.net_guid() && NetView(object).is_unannounced()) notifications_.forget(object);
    // A placed object has been playing with the level's values, so its notifications are for changes from those.
    replica.values = NetView(object).has_started()
                         ? replica.layout->capture(object, [](const AnchorPtr& each) { return guid_of(each); })
                         : replica.layout->defaults();
}

void ReplicaWriter::detach(Replica& replica) {
    if (replica.object == nullptr) return;
    referrers_.remove_all(replica);
    NetView(*std::exchange(replica.object, nullptr)).set_record(nullptr);
}

void ReplicaWriter::set_aside(Replica& replica) {
    Object* object = replica.object;
    if (object == nullptr) return;
    detach(replica);
    Replica& kept = set_aside_[object] = replica;
    kept.object = object;
    kept.channel = nullptr;
    referrers_.add_all(kept);
}

void ReplicaWriter::reset_set_aside(const Object& outer) {
    for_each_inner(outer, [&](const Object& inner) {
        reset_if_set_aside(inner);
        reset_set_aside(inner);
    });
}

void ReplicaWriter::reset_if_set_aside(const Object& object) {
    const auto kept = set_aside_.find(&object);
    if (kept == set_aside_.end()) return;
    // Only defaults are set, so an error cannot be the server's.
    static_cast<void>(apply(kept->second, {}, Omitted::hidden));
    forget(object);
}

void ReplicaWriter::reset(Object& object) {
    if (!object.net_guid() || set_aside_.contains(&object)) return;
    guids_.expect_return(object.net_guid(), false);
    // Only defaults are set, so an error cannot be the server's.
    static_cast<void>(apply_detached(object, {}, Omitted::hidden));
}

void ReplicaWriter::forget(const Object& object) {
    if (Replica* replica = replica_of(object)) return detach(*replica);
    if (set_aside_.empty()) return;
    const auto kept = set_aside_.find(&object);
    if (kept == set_aside_.end()) return;
    referrers_.remove_all(kept->second);
    set_aside_.erase(kept);
}

Result<> ReplicaWriter::apply(Replica& replica, std::span<const Field> fields, Omitted omitted) {
    if (replica.object == nullptr) return {};
    const CallbackScope scope(*replica.object);
    const ClassLayout& layout = *replica.layout;
    for (const Field& field : fields) {
        set(replica, field);
        note_sent_by_server(*replica.object, field.index);
    }
    for (std::size_t index = 0; omitted != Omitted::unchanged && index < layout.properties.size(); ++index) {
        const bool is_reset = omitted != Omitted::conditional_are_default || !layout[index].condition.is_public();
        if (!is_reset || std::ranges::binary_search(fields, index, {}, &Field::index)) continue;
        if (const Field* level_value = omitted != Omitted::hidden ? find_level_value(replica, index) : nullptr)
            set(replica, *level_value);
        else if (replica.is_fresh || !layout.is_default(replica.values, index))
            set(replica, layout.field(layout.defaults(), index));
    }
    if (NetView(*replica.object).is_smoothed()) sample_received(*replica.object, replica.is_fresh);
    replica.is_fresh = false;
    if (status_) return {};
    return std::exchange(status_, {});
}

std::vector<Field> ReplicaWriter::present_values(Object& object) {
    const ClassLayout& layout = layouts_.of(object.type());
    const Snapshot values = layout.capture(object, [](const AnchorPtr& each) { return guid_of(each); });
    std::vector<Field> fields;
    fields.reserve(layout.properties.size());
    for (std::size_t index = 0; index < layout.properties.size(); ++index)
        fields.push_back(layout.field(values, index));
    return fields;
}

Result<> ReplicaWriter::apply_detached(Object& object, std::span<const Field> fields, Omitted omitted) {
    Replica replica;
    replica.guid = object.net_guid();
    replica.layout = &layouts_.of(object.type());
    replica.object = &object;
    take_values(replica);
    referrers_.add_all(replica);
    Result<> status = apply(replica, fields, omitted);
    referrers_.remove_all(replica);
    return status;
}

void ReplicaWriter::set(Replica& replica, const Field& field) {
    const FieldPlan& plan = (*replica.layout)[field.index];
    if (plan.kind == FieldKind::number) {
        const Lanes lanes = field.number.resolve(plan, replica.values.lanes(plan));
        set_number(replica, field.index, std::span(lanes).first(plan.lane_count));
    } else if (plan.is_container()) {
        edit_container(replica, field.index, field.edit);
    } else if (field.patch) {
        patch_struct(replica, field.index, *field.patch, field.blob);
    } else {
        set_blob(replica, field.index, field.blob, {});
    }
    note_received(*replica.object, field.index);
}

void ReplicaWriter::patch_struct(Replica& replica, std::size_t index, const MemberPatch& patch, const Blob& sent) {
    const FieldPlan& plan = (*replica.layout)[index];
    const Result<> patched =
        patcher_.apply(patch, sent, replica.values.structure(plan), replica.layout->defaults().structure(plan));
    check(replica, index, patched);
    if (patched) set_blob(replica, index, patcher_.blob(), patcher_.sizes());
}

void ReplicaWriter::set_number(Replica& replica, std::size_t index, std::span<const Lane> lanes) {
    Object& object = *replica.object;
    const Property& property = replica.layout->properties[index];
    const std::span<Lane> held = replica.values.lanes((*replica.layout)[index]);
    if (!std::ranges::equal(held, lanes, [](Lane a, Lane b) { return a == b; }) &&
        Notifications::is_watched(object, index))
        notifications_.number_changed(object, index, held);
    for (std::size_t lane = 0; lane < held.size(); ++lane) held[lane] = lanes[lane];
    try {
        property.quantiser->restore(held.data(), property.address(object));
    } catch (...) {
        report_exception(object, property.name);
        status_ = Error{"the quantiser of " + object.type().class_name() + "." + property.name + " threw"};
    }
}

void ReplicaWriter::set_blob(Replica& replica, std::size_t index, const Blob& value,
                             std::span<const MemberSize> members) {
    Object& object = *replica.object;
    const Property& property = replica.layout->properties[index];
    const Blob& held = replica.values.blob((*replica.layout)[index]);
    const bool is_watched = held != value && Notifications::is_watched(object, index);
    const Object* old_target =
        is_watched && property.is_reference && NetView(object).has_started() ? live_target(property, object) : nullptr;

    decode(replica, index, value, [&](ValueReader& in) { property.type->read(in, property.address(object)); });
    // A reference that is still pending reads as null, as it did before. Its `on_rep` runs once, when it resolves.
    if (is_watched && (!property.is_reference || live_target(property, object) != old_target)) {
        notifications_.blob_changed(object, index, held);
    }
    referrers_.add({&replica, index}, value);
    referrers_.remove({&replica, index}, held);
    replica.values.set_blob((*replica.layout)[index], value, members);
}

void ReplicaWriter::edit_container(Replica& replica, std::size_t index, const ContainerEdit& edit) {
    Object& object = *replica.object;
    const Property& property = replica.layout->properties[index];
    const ContainerAccess live = property.container(object);
    ContainerCopy& copy = replica.values.container((*replica.layout)[index]);
    const bool is_watched = Notifications::is_watched(object, index);
    const Notifications::EditScope scope(is_watched ? &notifications_ : nullptr, property, copy);
    copy.cached_orders.reset();
    // Edits apply only to a live container that equals the received copy. Any other is rebuilt at the end.
    const bool is_in_sync = !replica.is_fresh && !live.has_edits();
    const auto place = [&](std::uint64_t id, const ElementCopy& element) {
        decode(replica, index, element.value, [&](ValueReader& in) { live.place({id, element.order}, in); });
    };
    const auto displace = [&](std::uint64_t id, const ElementCopy& element) {
        const auto former = [&](NetGuid guid) { return guids_.former_target(guid); };
        if (is_in_sync)
            decode_known_blob(
                element.value, former, [&](ValueReader& in) { live.displace({id, element.order}, in); },
                property.inner_formats, object.engine());
    };

    for (const std::uint64_t id : removed_ids(copy, edit)) {
        auto entry = copy.elements.extract(id);
        if (!entry) continue;
        displace(id, entry.mapped());
        referrers_.remove({&replica, index, id}, entry.mapped().value);
        if (is_watched)
            notifications_.element_changed(object, index, ElementEvent::removed, {id, entry.mapped().order},
                                           std::move(entry.mapped().value));
    }
    // All elements that move are taken out first, since one may be going to another's place.
    for (const auto& [key, value] : edit.set) {
        const auto held = copy.elements.find(key.id);
        if (held != copy.elements.end() && held->second.order != key.order) displace(key.id, held->second);
    }
    for (const auto& [key, value] : edit.set) {
        const auto [entry, is_new] = copy.elements.try_emplace(key.id);
        ElementCopy& held = entry->second;
        if (!is_new && held.order == key.order && held.value == value) continue;
        if (is_watched) notifications_.element_set(object, index, key, value, is_new ? nullptr : &held);
        referrers_.add({&replica, index, key.id}, value);
        referrers_.remove({&replica, index, key.id}, held.value);
        held = {key.order, value};
        if (is_in_sync) place(key.id, held);
    }
    if (copy.elements.size() > limits::container_elements)
        status_ = Error{"a container is larger than limits::container_elements"};
    live.finish_update();
    if (is_in_sync && !has_strays(live, copy, edit.set.size())) return;
    live.displace_all();
    live.forget_edits();
    for (const auto& [id, element] : copy.elements) place(id, element);
    live.finish_update();
}

void ReplicaWriter::decode(const Replica& replica, std::size_t index, const Blob& value, ValueTarget target) {
    check(replica, index,
          decode_blob(
              value, [&](NetGuid guid) { return guids_.target(guid); }, target,
              replica.layout->properties[index].inner_formats, &replica.object->engine()));
}

void ReplicaWriter::check(const Replica& replica, std::size_t index, const Result<>& result) {
    if (result) return;
    status_ = Error{"the value of " + replica.layout->type.class_name() + "." + replica.layout->properties[index].name +
                    " is bad: " + result.error()};
}

void ReplicaWriter::follow_targets(FunctionRef<void(const Replica&, const Property&, NetGuid)> resolved) {
    if (guids_.changes().empty()) return;
    std::vector<NetGuid> changed;
    std::vector<NetGuid> arrived;
    for (const GuidTable::TargetChange& change : guids_.changes()) {
        changed.push_back(change.guid);
        if (change.arrived) arrived.push_back(change.guid);
    }
    guids_.changes().clear();
    std::ranges::sort(arrived);

    // Each value is looked at once, however many of its targets have changed.
    for (const auto& [holder, index, element] : referrers_.referrers_of(changed)) {
        auto& replica = static_cast<Replica&>(*holder);
        const ClassLayout& layout = *replica.layout;
        const Property& property = layout.properties[index];
        const Blob& now = property.is_container() ? replica.values.container(layout[index]).elements.at(element).value
                                                  : replica.values.blob(layout[index]);
        for (const NetGuid target : now.references) {
            if (std::ranges::binary_search(arrived, target)) resolved(replica, property, target);
        }
        note_target_changed(*replica.object);
        if (!Notifications::is_watched(*replica.object, index)) continue;
        const Blob before = now.with_targets_replaced(arrived, {});
        if (!property.is_container()) {
            notifications_.blob_changed(*replica.object, index, before);
            continue;
        }
        const ContainerCopy& copy = replica.values.container(layout[index]);
        const Notifications::EditScope scope(&notifications_, property, copy);
        notifications_.element_changed(*replica.object, index, ElementEvent::changed,
                                       {element, copy.elements.at(element).order}, now, before);
    }
}

}  // namespace sheaf::detail
