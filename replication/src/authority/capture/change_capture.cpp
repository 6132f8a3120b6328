#include "authority/capture/change_capture.hpp"

#include "wire/field_codec.hpp"

#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/smoothing_feed.hpp>

#include <algorithm>
#include <bit>
#include <limits>
#include <stdexcept>

namespace sheaf::detail {
namespace {

/// Bounds the edit history. A client whose baseline is older than the history gets the whole container, which by then
/// is no larger than the edits would be.
void trim_edits(ContainerCopy& copy) {
    const std::size_t kept = std::max<std::size_t>(copy.elements.size(), 256);
    if (copy.edits.size() <= 2 * kept) return;
    const auto first_kept = copy.edits.end() - static_cast<std::ptrdiff_t>(kept);
    copy.forgotten_through = std::prev(first_kept)->version;
    copy.edits.erase(copy.edits.begin(), first_kept);
}

}  // namespace

void ChangeCapture::close_version() {
    history_.end_version(next_version_);
    if (++next_version_ == std::numeric_limits<Version>::max())
        throw std::overflow_error("the match has had 2^32 ticks with changes, which is the limit");
}

const Blob& ChangeCapture::encode(const Property& property, ValueSource source) {
    return encoder_.encode(
        source, [&](const AnchorPtr& target) { return package_map_.guid_for_reference(target); },
        property.inner_formats);
}

void ChangeCapture::capture_level_values(ObjectRecord& record) {
    Object& object = *record.object;
    record.values = record.layout->capture(
        object, [&](const AnchorPtr& target) { return package_map_.guid_for_reference(target); });
    for (const Property& property : record.layout->properties) {
        if (property.is_container()) property.container(object).forget_edits();
    }
    referrers_.add_all(record);
    const std::uint64_t dirty_bits = NetView(object).take_dirty_bits();
    for (std::size_t index = 0; index < record.layout->properties.size(); ++index) {
        if (record.layout->is_set_by_level(record.values, dirty_bits, index))
            record.values.changed_at()[index] = level_version;
    }
}

void ChangeCapture::prefetch_written(const ObjectRecord& record) {
    if (record.object == nullptr) return;
    const ClassPlan plans = record.layout->plans();
    for (std::uint64_t bits = low_bits(NetView(*record.object).dirty_bits(), static_cast<unsigned>(plans.size()));
         bits != 0; bits &= bits - 1) {
        prefetch_property(plans[std::countr_zero(bits)], record.object, record.values.row());
    }
}

void ChangeCapture::capture(ObjectRecord& record) {
    const NetView state(*record.object);
    const ClassLayout& layout = *record.layout;
    const CallbackScope scope(*record.object);
    for (std::uint64_t bits = state.take_dirty_bits(); bits != 0; bits &= bits - 1) {
        for (auto index = static_cast<std::size_t>(std::countr_zero(bits)); index < layout.properties.size();
             index += 64) {
            try {
                if (layout[index].kind == FieldKind::number)
                    capture_number(record, index);
                else if (layout[index].is_container())
                    capture_container(record, index);
                else
                    capture_blob(record, index);
            } catch (...) {
                // The game's serialize or quantiser threw. Clients keep the last value that could be sent.
                report_exception(*record.object, layout.properties[index].name);
            }
        }
    }
    state.freeze_initial_values();
}

void ChangeCapture::capture_number(ObjectRecord& record, std::size_t index) {
    const Property& property = record.layout->properties[index];
    const FieldPlan& plan = (*record.layout)[index];
    const std::span<Lane> held = record.values.lanes(plan);
    Lanes now{};
    const Lane* in_place = plan.is_interpolated ? held_lanes(*record.object, index) : nullptr;
    if (in_place != nullptr)
        std::copy_n(in_place, now.size(), now.begin());
    else
        property.quantiser->quantise(property.address(*record.object), now.data());
    unsigned changed = 0;
    for (std::size_t lane = 0; lane < held.size(); ++lane) changed |= (held[lane] != now[lane] ? 1U : 0U) << lane;
    if (changed == 0) return;

    if (local_player_watches(record, index)) notifications_->number_changed(*record.object, index, held);
    const bool keeps_history = plan.has_short_form && !is_uncommitted(record);
    for (; changed != 0; changed &= changed - 1) {
        const auto lane = static_cast<std::size_t>(std::countr_zero(changed));
        if (keeps_history) history_.add(record.history, next_version_, index, lane, held[lane]);
        held[lane] = now[lane];
    }
    note_change(record, index);
}

void ChangeCapture::capture_blob(ObjectRecord& record, std::size_t index) {
    const Property& property = record.layout->properties[index];
    const void* value = property.address(*record.object);
    if (const FieldPlan& plan = (*record.layout)[index]; plan.kind == FieldKind::structure)
        prefetch_all(std::span(record.values.structure(plan).members));
    const Blob& encoded = encode(property, [&](ValueWriter& out) { property.type->write(out, value); });
    set_blob(record, index, encoded, encoder_.members());
}

void ChangeCapture::set_blob(ObjectRecord& record, std::size_t index, const Blob& value,
                             std::span<const MemberSize> members) {
    const FieldPlan& plan = (*record.layout)[index];
    const Blob& held = record.values.blob(plan);
    if (held == value) return;
    if (local_player_watches(record, index)) notifications_->blob_changed(*record.object, index, held);
    referrers_.add({&record, index}, value);
    referrers_.remove({&record, index}, held);
    record.values.set_blob(plan, value, members, next_version_);
    note_change(record, index);
}

void ChangeCapture::capture_container(ObjectRecord& record, std::size_t index) {
    const ContainerAccess live = record.layout->properties[index].container(*record.object);
    ContainerCopy& copy = record.values.container((*record.layout)[index]);
    const Notifications::EditScope edit(notifications_, record.layout->properties[index], copy);
    const auto set = [&](ElementKey key, ValueSource element) {
        run_callback(*record.object, record.layout->properties[index].name,
                     [&] { set_element(record, index, key, encode(record.layout->properties[index], element)); });
    };

    if (live.edits_dropped() || is_uncommitted(record)) {
        std::vector<std::uint64_t> present;
        live.visit_all([&](ElementKey key, ValueSource /*element*/) { present.push_back(key.id); });
        std::ranges::sort(present);
        std::vector<std::uint64_t> removed;
        for (const auto& [id, element] : copy.elements) {
            if (!std::ranges::binary_search(present, id)) removed.push_back(id);
        }
        for (const std::uint64_t id : removed) remove_element(record, index, id);
        live.visit_all(set);
    } else {
        for (const std::uint64_t id : live.removed()) remove_element(record, index, id);
        live.visit_edited(set);
    }
    live.forget_edits();
    trim_edits(copy);
}

void ChangeCapture::set_element(ObjectRecord& record, std::size_t index, ElementKey key, const Blob& value) {
    ContainerCopy& copy = record.values.container((*record.layout)[index]);
    const auto [entry, is_new] = copy.elements.try_emplace(key.id);
    ElementCopy& held = entry->second;
    if (!is_new && held.order == key.order && held.value == value) return;

    if (local_player_watches(record, index))
        notifications_->element_set(*record.object, index, key, value, is_new ? nullptr : &held);
    referrers_.add({&record, index, key.id}, value);
    referrers_.remove({&record, index, key.id}, held.value);
    if (is_new || held.order != key.order) copy.cached_orders.reset();
    held.order = key.order;
    held.value = value;
    copy.edits.push_back({next_version_, key.id});
    note_change(record, index);
}

void ChangeCapture::remove_element(ObjectRecord& record, std::size_t index, std::uint64_t id) {
    ContainerCopy& copy = record.values.container((*record.layout)[index]);
    auto entry = copy.elements.extract(id);
    if (!entry) return;
    copy.cached_orders.reset();
    referrers_.remove({&record, index, id}, entry.mapped().value);
    if (local_player_watches(record, index)) {
        notifications_->element_changed(*record.object, index, ElementEvent::removed, {id, entry.mapped().order},
                                        std::move(entry.mapped().value));
    }
    copy.edits.push_back({next_version_, id});
    note_change(record, index);
}

void ChangeCapture::replace_references(std::span<const NetGuid> targets, NetGuid replacement,
                                       FunctionRef<void(ActorRecord&)> changed) {
    for (const auto& [holder, index, id] : referrers_.referrers_of(targets)) {
        auto& record = static_cast<ObjectRecord&>(*holder);
        if (record.layout->properties[index].is_container()) {
            ContainerCopy& copy = record.values.container((*record.layout)[index]);
            const ElementCopy& element = copy.elements.at(id);
            const Notifications::EditScope edit(notifications_, record.layout->properties[index], copy);
            set_element(record, index, {id, element.order}, element.value.with_targets_replaced(targets, replacement));
            trim_edits(copy);
        } else {
            const FieldPlan& plan = (*record.layout)[index];
            std::vector<MemberSize> members;
            if (plan.kind == FieldKind::structure)
                std::ranges::transform(record.values.structure(plan).members, std::back_inserter(members),
                                       &StructCopy::Member::size);
            set_blob(record, index, record.values.blob(plan).with_targets_replaced(targets, replacement), members);
        }
        changed(*record.actor);
    }
}

void ChangeCapture::note_change(ObjectRecord& record, std::size_t index) const {
    ActorRecord& actor = *record.actor;
    record.values.changed_at()[index] = record.last_change = next_version_;
    if (record.outer != nullptr) record.list_as_newest();
    actor.changed_for |= record.condition_of(index).audiences();
}

bool ChangeCapture::local_player_watches(const ObjectRecord& record, std::size_t index) const {
    return notifications_ != nullptr && record.shows_locally(index) && Notifications::is_watched(*record.object, index);
}

}  // namespace sheaf::detail
