#include "values/notifications.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/object/class.hpp>

#include <algorithm>
#include <tuple>
#include <unordered_map>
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

void Notifications::element_changed(Object& object, std::size_t property, ElementEvent event, ElementKey key,
                                    Blob element, Blob previous) {
    add(object, property).serialised =
        std::make_unique<Serialised>(Serialised{std::move(previous), event, key, std::move(element)});
}

void Notifications::element_set(Object& object, std::size_t property, ElementKey key, const Blob& value,
                                const ElementCopy* held) {
    const bool changes_places =
        held != nullptr && held->order != key.order && object.type().info().properties[property].takes_indices;
    if (changes_places) element_changed(object, property, ElementEvent::removed, {key.id, held->order}, held->value);
    if (held == nullptr || changes_places)
        element_changed(object, property, ElementEvent::added, key, value);
    else if (held->value != value)
        element_changed(object, property, ElementEvent::changed, key, value, held->value);
}

void Notifications::all_elements_changed(Object& object, std::size_t property, ElementEvent event,
                                         const ContainerCopy& copy) {
    const EditScope edit(this, object.type().info().properties[property], copy);
    for (const auto& [id, element] : copy.elements)
        element_changed(object, property, event, {id, element.order}, element.value);
}

void Notifications::add_initial_elements(Object& object, const ClassLayout& layout, const Snapshot& values,
                                         FunctionRef<bool(std::size_t)> is_shown) {
    for (std::size_t index = 0; index < layout.properties.size(); ++index) {
        if (layout.properties[index].takes_indices && is_shown(index))
            all_elements_changed(object, index, ElementEvent::added, values.container(layout[index]));
    }
}

Notifications::EditScope::EditScope(Notifications* notifications, const Property& property, const ContainerCopy& copy)
    : notifications_(property.takes_indices ? notifications : nullptr), copy_(copy) {
    if (notifications_ == nullptr) return;
    orders_before_ = copy.orders();
    first_change_ = notifications_->changes_.size();
}

Notifications::EditScope::~EditScope() {
    if (notifications_ == nullptr) return;
    const std::span<Change> changes = std::span(notifications_->changes_).subspan(first_change_);
    for (const Change& change : changes) {
        Serialised& element = *change.serialised;
        const std::vector<std::int64_t>& orders =
            element.event == ElementEvent::removed ? *orders_before_ : *copy_.orders();
        element.index = static_cast<std::size_t>(std::ranges::lower_bound(orders, element.key.order) - orders.begin());
    }
    // A removal from the back leaves the old indices before it valid, and an addition from the front the new ones.
    std::ranges::sort(changes, {}, [](const Change& change) {
        const Serialised& element = *change.serialised;
        if (element.event == ElementEvent::removed) return std::pair(0, ~element.index);
        return std::pair(element.event == ElementEvent::added ? 1 : 2, element.index);
    });
    for (std::size_t place = 0; place < changes.size(); ++place) changes[place].arrival = first_change_ + place + 1;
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
    for_each_inner(object, [&](const Object& inner) {
        // One that the game has yet to hear of is notified after its begin.
        if (!NetView(inner).is_unannounced()) run_inside(inner, target_of_guid);
    });
}

void Notifications::forget(const Object& object) {
    sort();
    for (Change& change : std::ranges::equal_range(changes_, NetView(object).serial(), {}, &Change::serial))
        change.object = {};
}

void Notifications::run_all(std::span<const Change> changes, TargetOfGuid target_of_guid) {
    const auto place = [](const Change& change) { return std::tuple(change.serial, change.property); };
    for (auto first = changes.begin(); first != changes.end();) {
        if (first->object.object() == nullptr) {
            ++first;
            continue;
        }
        const auto end =
            std::find_if(first, changes.end(), [&](const Change& each) { return place(each) != place(*first); });
        // Each handler has a guard of its own. This one is for restoring the values that they are given.
        run_callback(*first->object.object(), "on_rep", [&] { run_property({first, end}, target_of_guid); });
        first = end;
    }
}

bool Notifications::is_unchanged(Object& object, const Property& property, const Change& since) {
    if (property.kind == PropertyKind::number) {
        Lanes now{};
        property.quantiser->quantise(property.address(object), now.data());
        return now == since.previous_lanes;
    }
    // A reference may have changed its state and kept its GUID.
    const Blob& previous = since.serialised->previous;
    const auto write = [&](ValueWriter& out) { property.type->write(out, property.address(object)); };
    return previous.references.empty() &&
           BlobEncoder().encode(
               write, [](const AnchorPtr& /*target*/) { return NetGuid{}; }, property.inner_formats) == previous;
}

void Notifications::run_property(std::span<const Change> changes, TargetOfGuid target_of_guid) {
    const Change& first = changes.front();
    Object* object = first.object.object();
    if (object == nullptr || NetView(*object).has_stopped()) return;
    if (object->is_destroying() && !NetView(*object).has_started()) return;
    const Property& property = object->type().info().properties[first.property];

    const auto tell = [&](const void* previous) {
        if (property.on_rep != nullptr) run_callback(*object, "on_rep", [&] { property.on_rep(*object, previous); });
        if (ChangeSignal* signal = NetView(*object).change_signal(first.property)) signal->emit(previous);
    };
    if (property.is_container()) {
        run_elements(*object, property, changes, target_of_guid);
        return tell(nullptr);
    }
    // A subobject that moves may get values from two channels in one update, and the second may undo the first.
    if (changes.size() > 1 && !object->has_authority() && is_unchanged(*object, property, first)) return;
    property.type->with_temporary([&](void* previous) {
        if (property.kind == PropertyKind::number)
            property.quantiser->restore(first.previous_lanes.data(), previous);
        else
            decode_known_blob(
                first.serialised->previous, target_of_guid, [&](ValueReader& in) { property.type->read(in, previous); },
                property.inner_formats, object->engine());
        tell(previous);
    });
}

void Notifications::run_elements(Object& object, const Property& property, std::span<const Change> changes,
                                 TargetOfGuid target_of_guid) {
    // An element that arrives together with a target that it refers to gets one callback, not two.
    std::unordered_map<std::uint64_t, const Blob*> told;
    for (const Change& each : changes) {
        const Serialised& change = *each.serialised;
        const Blob* last_told = changes.size() > 1 ? std::exchange(told[change.key.id], &change.element) : nullptr;
        const bool is_repeat = last_told != nullptr && *last_told == change.element;
        const Property::ElementHandler handler = property.on_element[static_cast<std::size_t>(change.event)];
        if (handler == nullptr || (is_repeat && change.event == ElementEvent::changed)) continue;
        decode_known_blob(
            change.element, target_of_guid,
            [&](ValueReader& element) {
                decode_known_blob(
                    change.previous, target_of_guid,
                    [&](ValueReader& previous) {
                        run_callback(object, "an element's handler",
                                     [&] { handler(object, change.index, element, previous); });
                    },
                    property.inner_formats, object.engine());
            },
            property.inner_formats, object.engine());
    }
}

}  // namespace sheaf::detail
