#include "trace/object_watch.hpp"

#include "authority/capture/records.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/object_events.hpp>
#include <sheaf/core/object/class.hpp>
#include <sheaf/core/world/actor.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>

namespace sheaf::detail {

ObjectWatch::ObjectWatch(const Engine& engine)
    : engine_(engine),
      is_client_(engine.net_mode() == NetMode::client),
      changes_(object_events_of(engine).changed.subscribe([this](const Object& object) { note_changed(object); })),
      releases_(object_events_of(engine).released.subscribe([this](const Object& object) {
          changed_.erase(NetView(object).serial());
          note_gone(NetView(object).serial());
      })) {}

void ObjectWatch::note_changed(const Object& object) {
    if (has_seen_all_ && Lifecycle::stage(object) != LifeStage::released)
        changed_.try_emplace(NetView(object).serial(), &object);
}

void ObjectWatch::note_gone(std::uint64_t serial) {
    if (auto entry = entries_.extract(serial)) gone_.push_back(std::move(entry.mapped().description));
}

void ObjectWatch::update(Report report) {
    if (!std::exchange(has_seen_all_, true)) {
        for (const Package* package : engine_.packages()) visit(*package, false, false, report);
    }
    const std::map<std::uint64_t, const Object*> changed = std::exchange(changed_, {});
    for (const auto& [serial, object] : changed) {
        const Object* outer = object->outer();
        while (outer != nullptr && !changed.contains(NetView(*outer).serial())) outer = outer->outer();
        // The visit of an outer covers all inside it.
        if (outer == nullptr) visit(*object, is_described(object->outer()), false, report);
    }

    std::ranges::sort(gone_, {}, &ObjectDescription::serial);
    for (const SharedDescription& each : gone_) report(each, ObjectNews::gone);
    gone_.clear();
}

bool ObjectWatch::is_described(const Object& object, bool is_outer_described) const {
    if (NetView(object).is_class_default()) return false;
    if (is_client_) return object.is_a<Actor>() ? object.has_authority() : is_outer_described;
    return is_outer_described || is_gameplay_root(object);
}

bool ObjectWatch::is_described(const Object* object) const {
    return object != nullptr && is_described(*object, is_described(object->outer()));
}

void ObjectWatch::visit(const Object& object, bool is_outer_described, bool has_outer_moved, Report report) {
    const bool is_shown = is_described(object, is_outer_described);
    const bool has_moved = is_shown && compare(object, has_outer_moved, report);
    if (!is_shown) note_gone(NetView(object).serial());
    for_each_inner(object, [&](const Object& inner) { visit(inner, is_shown, has_moved, report); });
}

bool ObjectWatch::compare(const Object& object, bool has_outer_moved, Report report) {
    Entry& entry = entries_[NetView(object).serial()];
    const ObjectRecord* record = is_client_ ? nullptr : record_of(object);
    const std::pair<std::uint64_t, std::uint64_t> place(NetView(*object.outer()).serial(),
                                                        record != nullptr ? record->created_at : 0);
    const auto [outer_before, version_before] = std::exchange(entry.place, place);
    const bool has_new_record = version_before != 0 && place.second != 0 && version_before != place.second;
    const ObjectDescription* before = entry.description.get();
    const bool has_moved = before != nullptr && (has_outer_moved || outer_before != place.first || has_new_record);
    if (before != nullptr && !has_moved && before->replicates == object.is_replicated() &&
        before->guid == object.net_guid())
        return false;

    // To clients, a placed actor that leaves its level is destroyed, and another is spawned.
    if (before != nullptr && before->guid.is_static() && !object.net_guid().is_static() && before->replicates)
        report(entry.description, ObjectNews::gone);
    ObjectDescription description = describe_object(object);
    if (has_moved) description.moved_from = before->path;
    entry.description = std::make_shared<const ObjectDescription>(std::move(description));
    report(entry.description, ObjectNews::exists);
    return has_moved;
}

}  // namespace sheaf::detail
