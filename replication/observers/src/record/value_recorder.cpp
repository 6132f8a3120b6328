#include "record/value_recorder.hpp"

#include "journal/traced_class.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace sheaf::detail {
namespace {

RecordPlace place_of_record(const ObjectRecord& record) {
    return {record.actor->id, record.outer != nullptr ? std::optional(record.number) : std::nullopt};
}

}  // namespace

void ValueRecorder::record_commit(ChangeHandler on_change) {
    on_change_ = &on_change;
    for (const Change& change : view_.records.change_set()) {
        if (change.is_routine && has_recorded_all_)
            record_changes(*change.actor, std::numeric_limits<std::uint32_t>::max());
        else
            record_structure(*change.actor);
    }
    if (!std::exchange(has_recorded_all_, true)) {
        view_.records.for_each_actor([&](const ActorRecord& actor) {
            if (known(actor).guid == actor.guid) return;
            actor.is_destroyed() ? record_without_class(actor) : record_structure(actor);
        });
    }
    recorded_through_ = view_.records.newest_version();
    on_change_ = nullptr;
}

ValueRecorder::KnownActor& ValueRecorder::known(const ActorRecord& actor) {
    if (actor.id >= known_.size()) known_.resize(actor.id + 1);
    return known_[actor.id];
}

void ValueRecorder::record_structure(const ActorRecord& actor) {
    KnownActor& state = known(actor);
    if (state.guid != actor.guid) {
        state = {actor.guid};
        record_whole(actor);
    } else if (state.is_destroyed) {
        return;
    } else {
        record_changes(actor, state.next_number);
    }

    const auto subobjects = actor.subobjects();
    const auto first_new =
        std::ranges::lower_bound(subobjects, state.next_number, {}, [](const auto& each) { return each->number; });
    for (auto each = actor.has_removals ? subobjects.begin() : first_new; each != subobjects.end(); ++each) {
        if (each < first_new && (*each)->is_removed)
            put_place(frames_.begin(Entry::subobject_removed), place_of_record(**each));
        if (each >= first_new && !(*each)->is_removed) record_whole(**each);
    }
    if (actor.inner) state.next_number = actor.inner->next_number;
    state.is_destroyed = actor.is_destroyed();
    if (state.is_destroyed) frames_.begin(Entry::actor_destroyed).natural(actor.id);
}

void ValueRecorder::record_changes(const ActorRecord& actor, std::uint32_t first_new_number) {
    const auto record_change = [&](const ObjectRecord& record) {
        if (record.last_change <= recorded_through_) return;
        FrameOut& out = frames_.begin(Entry::values_changed);
        put_place(out, place_of_record(record));
        put_fields(out, record, recorded_through_);
    };
    record_change(actor);
    for (const ObjectRecord* each = &actor; each->older_changed_at > recorded_through_ && each->older != nullptr;
         each = each->older) {
        if (each->older->number < first_new_number && !each->older->is_removed) record_change(*each->older);
    }
}

void ValueRecorder::record_whole(const ObjectRecord& record) {
    const std::size_t type = number_of(*record.layout);
    FrameOut& out = frames_.begin(Entry::object_recorded);
    put_place(out, place_of_record(record));
    out.guid(record.guid);
    put_optional(out, type);
    put_fields(out, record, 0);
}

/// An actor that an earlier commit destroyed may have outlived its class. All that it can still be sent is a close.
void ValueRecorder::record_without_class(const ActorRecord& actor) {
    known(actor) = {.guid = actor.guid, .is_destroyed = true};
    FrameOut& out = frames_.begin(Entry::object_recorded);
    put_place(out, place_of_record(actor));
    out.guid(actor.guid);
    put_optional(out, std::nullopt);
    frames_.begin(Entry::actor_destroyed).natural(actor.id);
}

std::size_t ValueRecorder::number_of(const ClassLayout& layout) {
    const auto [entry, is_new] = class_numbers_.try_emplace(&layout, class_numbers_.size());
    if (is_new) frames_.add_class(std::make_shared<const TracedClass>(layout));
    return entry->second;
}

void ValueRecorder::put_fields(FrameOut& out, const ObjectRecord& record, Version since) {
    const ClassPlan plans = record.layout->plans();
    for (std::size_t index = 0; index < plans.size(); ++index) {
        if (since != 0 && record.changed_at(index) <= since) continue;
        const FieldPlan& plan = plans[index];
        const Property& property = record.layout->properties[index];
        out.natural(index + 1);
        if (is_traced_as_lanes(property)) {
            for (const Lane lane : record.values.lanes(plan)) out.natural(lane);
            continue;
        }
        if (plan.kind == FieldKind::number) {
            out.text(frames_.tapes().of(property, record.values.lanes(plan).data()));
            continue;
        }
        if (on_change_ != nullptr && since != 0) (*on_change_)(record, index, nullptr);
        if (plan.is_container())
            put_container(out, record, index, since);
        else
            put_blob(out, record, index, record.values.blob(plan));
    }
    out.natural(0);
}

void ValueRecorder::put_container(FrameOut& out, const ObjectRecord& record, std::size_t index, Version since) {
    const ContainerCopy& copy = record.values.container((*record.layout)[index]);
    const bool replaces = since == 0 || since < copy.forgotten_through;
    copy.list_edits(replaces ? 0 : since, removed_ids_, set_elements_);
    out.byte(replaces);
    out.natural(removed_ids_.size());
    for (const std::uint64_t id : removed_ids_) out.natural(id);
    out.natural(set_elements_.size());
    for (const auto& [id, element] : set_elements_) {
        out.natural(id);
        put_blob(out, record, index, element->value);
    }
}

void ValueRecorder::put_blob(FrameOut& out, const ObjectRecord& record, std::size_t index, const Blob& value) {
    const Property& property = record.layout->properties[index];
    out.text(frames_.tapes().of(value, *property.type, property.inner_formats, view_.engine));
    if (on_change_ != nullptr && !value.references.empty()) (*on_change_)(record, index, &value);
}

}  // namespace sheaf::detail
