#include "scene/events.hpp"

#include "scene/random.hpp"

namespace sheaf::bench {
namespace {

// For each 1,000 moves.
constexpr std::uint32_t subsystem_changes = 200;
constexpr std::uint32_t member_changes = 10;
constexpr std::uint32_t element_changes = 10;
constexpr std::uint32_t shots = 10;
constexpr std::uint32_t unreliable_multicasts = 20;
constexpr std::uint32_t reliable_multicasts = 5;

std::int32_t draw_slot_value(std::uint64_t& state) {
    return 1 + draw<std::int32_t>(state, most_in_slot);
}

std::int32_t draw_speed(std::uint64_t& state) {
    constexpr int fastest = fastest_projectile * centimetres_per_metre;
    return draw<std::int32_t>(state, 2 * fastest + 1) - fastest;
}

}  // namespace

Loadout EventScript::initial_loadout(std::uint32_t actor) {
    std::uint64_t state = ~(std::uint64_t{actor} << 32U);
    Loadout loadout{};
    for (std::int32_t& value : loadout) value = draw_slot_value(state);
    return loadout;
}

const Events& EventScript::next_events() {
    events_.changes.clear();
    add_changes(scaled(subsystem_changes), first_subsystem_slot, ammo_slot);
    add_changes(scaled(member_changes), 0, first_item_slot);
    add_changes(scaled(element_changes), first_item_slot, first_subsystem_slot);

    events_.shots.resize(scaled(shots));
    for (Shot& shot : events_.shots) {
        shot = {shots_fired_++, pick_actor(), {draw_speed(random_state_), draw_speed(random_state_)}};
    }

    events_.multicasts.resize(scaled(unreliable_multicasts) + scaled(reliable_multicasts));
    for (std::size_t index = 0; index < events_.multicasts.size(); ++index) {
        events_.multicasts[index] = {pick_actor(), index < scaled(reliable_multicasts),
                                     draw<std::uint8_t>(random_state_, 256)};
    }
    return events_;
}

std::uint32_t EventScript::most_projectiles() const {
    return scaled(shots) * projectile_life_ticks;
}

std::uint32_t EventScript::scaled(std::uint32_t per_thousand_moves) const {
    // Rounded up, so that a small scene still has every kind of event.
    return scene_.has_managers ? (scene_.changes * per_thousand_moves + 999) / 1000 : 0;
}

std::uint32_t EventScript::pick_actor() {
    return draw<std::uint32_t>(random_state_, scene_.actors);
}

void EventScript::add_changes(std::uint32_t count, std::uint32_t first_slot, std::uint32_t end_slot) {
    for (; count > 0; --count) {
        events_.changes.push_back({pick_actor(), first_slot + draw<std::uint32_t>(random_state_, end_slot - first_slot),
                                   draw_slot_value(random_state_)});
    }
}

}  // namespace sheaf::bench
