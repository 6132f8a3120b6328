#include "base/raise.hpp"
#include "property/dirty_bits.hpp"
#include "world/engine_parts.hpp"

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

}  // namespace

bool PropertySlot::bind(Object& owner, std::size_t index) {
    constexpr std::intptr_t reach = std::intptr_t{1} << (31 - index_bits);
    const std::intptr_t distance =
        (reinterpret_cast<std::intptr_t>(this) - reinterpret_cast<std::intptr_t>(&owner)) / slot_unit;
    if (distance < -reach || distance >= reach) return false;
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
    ObjectState& state = state_of(*object);
    if (state.frozen) refuse_if_frozen(*object, index());
    mark_property_dirty(*object, index());
}

ChangeSignal& PropertySlot::change_signal() const {
    const Object* object = owner();
    if (object == nullptr) {
        throw std::logic_error("only a member that describe() lists can be subscribed to, and not in a constructor");
    }
    ObjectState& state = state_of(*object);
    if (ChangeSignal* existing = state.find_change_signal(index())) return *existing;
    return *state.ensure_extras().change_signals.emplace_back(index(), std::make_unique<ChangeSignal>()).second;
}

ObjectExtras& ObjectState::ensure_extras() {
    if (!extras) extras = std::make_unique<ObjectExtras>();
    return *extras;
}

ChangeSignal* ObjectState::find_change_signal(std::size_t property) const {
    if (!extras) return nullptr;
    for (const auto& [index, signal] : extras->change_signals) {
        if (index == property) return signal.get();
    }
    return nullptr;
}

}  // namespace sheaf::detail
