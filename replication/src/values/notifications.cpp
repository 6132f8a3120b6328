#include "values/notifications.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/object/class.hpp>

#include <algorithm>
#include <tuple>
#include <unordered_set>
#include <utility>

namespace sheaf::detail {

bool Notifications::is_watched(const Object& object, std::size_t property) {
    const Property& described = object.type().info().properties[property];
    return described.on_rep != nullptr || NetView(object).change_signal(property) != nullptr ||
           std::ranges::any_of(described.on_element, [](auto handler) { return handler != nullptr; });
}

Notifications::Change& Notifications::add(Object& object, std::size_t property) {
    is_sorted_ = false;
    Change& change = changes_.emplace_back();
    change.object = AnchorPtr::of(&object);
    change.serial = NetView(object).serial();
    change.property = property;
    change.arrival = changes_.size();
    return change;
}

void Notifications::number_changed(Object& object, std::size_t property, std::span<const Lane> previous) {
    Lanes& lanes = add(object, property).previous_lanes;
    for (std::size_t lane = 0; lane < previous.size(); ++lane) lanes[lane] = previous[lane];
}

void Notifications::blob_changed(Object& object, std::size_t property, Blob previous) {
    add(object, property).serialised = std::make_unique<Serialised>(Serialised{std::move(previous)});
}

void Notifications::element_changed(Object& object, std::size_t property, ElementEvent event, std::uint64_t id,
                                    Blob element, Blob previous) {
    add(object, property).serialised =
        std::make_unique<Serialised>(Serialised{std::move(previous), event, id, std::move(element)});
}

void Notifications::sort() {
    if (std::exchange(is_sorted_, true)) return;
    // A stable sort would allocate.
    const auto order = [](const Change& change) { return std::tuple(change.serial, change.property, change.arrival); };
    if (!std::ranges::is_sorted(changes_, {}, order)) std::ranges::sort(changes_, {}, order);
}

void Notifications::run(TargetOfGuid target_of_guid) {
    sort();
    // A callback may queue more, so the list is taken out while it runs. It then goes back, for its capacity.
    std::vector<Change> running = std::exchange(changes_, {});
    run_all(running, target_of_guid);
    running.clear();
    if (changes_.empty()) changes_ = std::move(running);
}

void Notifications::run_inside(const Object& object, TargetOfGuid target_of_guid) {
    if (changes_.empty()) return;
    sort();
    // The moved-from entries have no object, so `run` skips them.
    const auto own = std::ranges::equal_range(changes_, NetView(object).serial(), {}, &Change::serial);
    run_all(std::vector(std::move_iterator(own.begin()), std::move_iterator(own.end())), target_of_guid);
    for_each_inner(object, [&](const Object& inner) { run_inside(inner, target_of_guid); });
}

void Notifications::run_all(std::span<const Change> changes, TargetOfGuid target_of_guid) {
    const auto place = [](const Change& change) { return std::tuple(change.serial, change.property); };
    for (auto first = changes.begin(); first != changes.end();) {
        const auto end =
            std::find_if(first, changes.end(), [&](const Change& each) { return place(each) != place(*first); });
        // Each handler has a guard of its own. This one is for restoring the values that they are given.
        if (const Object* object = first->object.object())
            run_callback(*object, "on_rep", [&] { run_property({first, end}, target_of_guid); });
        first = end;
    }
}

void Notifications::run_property(std::span<const Change> changes, TargetOfGuid target_of_guid) {
    const Change& first = changes.front();
    Object* object = first.object.object();
    if (object == nullptr || NetView(*object).has_stopped()) return;
    const Property& property = object->type().info().properties[first.property];

    const auto tell = [&](const void* previous) {
        if (property.on_rep != nullptr) run_callback(*object, "on_rep", [&] { property.on_rep(*object, previous); });
        if (ChangeSignal* signal = NetView(*object).change_signal(first.property)) signal->emit(previous);
    };
    if (property.is_container()) {
        run_elements(*object, property, changes, target_of_guid);
        return tell(nullptr);
    }
    property.type->with_temporary([&](void* previous) {
        if (property.kind == PropertyKind::number)
            property.quantiser->restore(first.previous_lanes.data(), previous);
        else
            decode_known_blob(
                first.serialised->previous, target_of_guid, [&](ValueReader& in) { property.type->read(in, previous); },
                property.inner_formats);
        tell(previous);
    });
}

void Notifications::run_elements(Object& object, const Property& property, std::span<const Change> changes,
                                 TargetOfGuid target_of_guid) {
    // An element that arrives together with a target that it refers to gets one callback, not two.
    std::unordered_set<std::uint64_t> told;
    for (const Change& each : changes) {
        const Serialised& change = *each.serialised;
        const bool is_repeat = changes.size() > 1 && !told.insert(change.element_id).second;
        const Property::ElementHandler handler = property.on_element[static_cast<std::size_t>(change.event)];
        if (handler == nullptr || (is_repeat && change.event == ElementEvent::changed)) continue;
        decode_known_blob(
            change.element, target_of_guid,
            [&](ValueReader& element) {
                decode_known_blob(
                    change.previous, target_of_guid,
                    [&](ValueReader& previous) {
                        run_callback(object, "an element's handler", [&] { handler(object, element, previous); });
                    },
                    property.inner_formats);
            },
            property.inner_formats);
    }
}

}  // namespace sheaf::detail
