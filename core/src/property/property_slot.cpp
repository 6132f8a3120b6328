#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/net_view.hpp>

#include <cassert>
#include <cstdint>

namespace sheaf::detail {
namespace {

constexpr std::intptr_t slot_unit = alignof(PropertySlot);

void refuse_if_frozen(const Object& object, std::size_t index) {
    const ClassInfo& info = object.type().info();
    const Property& property = info.properties[index];
    if (property.initial_only || info.initial_only) {
        raise<std::logic_error>("{}.{} is initial-only, and the first tick of {} is over", info.name, property.name,
                                object.path());
    }
}

const Property& described_as(const Object* object, std::size_t index) {
    if (object == nullptr) throw std::logic_error("only a member that describe() lists is smoothed or predicted");
    return object->type().info().properties[index];
}

Interpolated& interpolated_at(Object* object, std::size_t index) {
    const Property& property = described_as(object, index);
    if (!property.is_interpolated())
        raise<std::logic_error>("{}.{} is not interpolated()", object->type().class_name(), property.name);
    return *smoothed_state_of(*object).find_interpolated(property.address(*object));
}

}  // namespace

bool PropertySlot::bind(Object& owner, std::size_t index) {
    constexpr std::intptr_t reach = std::intptr_t{1} << (31 - index_bits);
    const std::intptr_t distance =
        (reinterpret_cast<std::intptr_t>(this) - reinterpret_cast<std::intptr_t>(&owner)) / slot_unit;
    if (distance < -reach || distance >= reach) return false;
    assert(index < max_properties && distance != 0);
    packed_ = static_cast<std::int32_t>(distance * std::intptr_t{max_properties} + static_cast<std::intptr_t>(index));
    return true;
}

Object* PropertySlot::owner() const {
    if (packed_ == 0) return nullptr;
    auto* address = reinterpret_cast<std::byte*>(const_cast<PropertySlot*>(this));
    return reinterpret_cast<Object*>(address - (packed_ >> index_bits) * slot_unit);
}

void PropertySlot::mark_dirty() {
    Object* object = owner();
    if (object == nullptr) return;
    if (NetView(*object).is_frozen()) refuse_if_frozen(*object, index());
    EngineParts& parts = object->type().info().engine->parts();
    if (parts.readiness.has_waiting()) parts.readiness.note_write(*object, index());
    if (!object->has_authority() && !parts.smoother.predictor().undo_log().add(*object, index()))
        parts.client_writes.note_write(*object, index());
    mark_property_dirty(*object, index());
}

ChangeSignal& PropertySlot::change_signal() const {
    const Object* object = owner();
    if (object == nullptr) {
        throw std::logic_error("only a member that describe() lists can be subscribed to, and not in a constructor");
    }
    return NetView(*object).ensure_change_signal(index());
}

void PropertySlot::read_smoothed(void* value) const {
    const Interpolated& interpolated = interpolated_at(owner(), index());
    Smoother& smoother = smoother_of(*owner());
    const bool follows_server = !owner()->has_authority() && owner()->is_replicated();
    if (smoother.is_client() && !follows_server && interpolated.source() == Interpolated::Source::updates) return;
    const NumberFormat& format = interpolated.property().format;
    const Point shown = interpolated.shown(smoother.clock());
    // The way back from a point would round a quaternion.
    if (format.kind != NumberKind::quaternion || shown != interpolated.exact()) write_point(format, shown, value);
}

void PropertySlot::read_predicted(void* value) const {
    const Property& property = described_as(owner(), index());
    if (!property.is_predicted)
        raise<std::logic_error>("{}.{} is not predicted()", owner()->type().class_name(), property.name);
    const SmoothedState* state = NetView(*owner()).smoothed_state();
    if (state != nullptr && state->prediction && !smoother_of(*owner()).predictor().is_stepping())
        read_predicted_value(*owner(), state->prediction->latest(), property, value);
}

void PropertySlot::read_as_seen_by(const Connection& viewer, void* value) const {
    const Interpolated& interpolated = interpolated_at(owner(), index());
    const Property& property = interpolated.property();
    if (owner()->engine().net_mode() == NetMode::client)
        raise<std::logic_error>("{}.{}: only the authority knows what a player saw", owner()->path(), property.name);
    Smoother& smoother = smoother_of(*owner());
    const Actor* actor = actor_around(*owner());
    if (interpolated.is_attached())
        return write_point(property.format, Attachments::seen_by(viewer, *actor, interpolated), value);
    // A player sees what they predict ahead, where this input takes it.
    if (property.is_predicted && actor != nullptr && smoother.server_stepper().is_predicted_by(*actor, viewer)) return;
    write_point(property.format, interpolated.seen_by(viewer, smoother.clock(), smoother.view_of(viewer)), value);
}

void PropertySlot::note_teleport() {
    Object* object = owner();
    if (object == nullptr || !described_as(object, index()).is_interpolated()) return;
    interpolated_at(object, index()).note_teleport();
}

}  // namespace sheaf::detail
