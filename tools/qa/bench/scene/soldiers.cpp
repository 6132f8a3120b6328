#include "scene/soldiers.hpp"

#include "scene/units.hpp"

#include <algorithm>

namespace sheaf::bench {
namespace {

constexpr std::uint32_t item_count = first_subsystem_slot - first_item_slot;
static_assert(first_item_slot == Stats::member_count && most_in_slot == Stats::most_steps);

Vec3 far_corner() {
    return {small_field_metres, small_field_metres, height_metres};
}

/// The subsystems' values are in the slots from `first_subsystem_slot` on, in this order.
Replicated<std::uint8_t>& subsystem_value(const SoldierManager& manager, std::uint32_t slot) {
    switch (slot - first_subsystem_slot) {
        case 0: return manager.subsystem<VitalsSubsystem>()->shield;
        case 1: return manager.subsystem<VitalsSubsystem>()->stamina;
        case 2: return manager.subsystem<AbilitySubsystem>()->charge;
        case 3: return manager.subsystem<AbilitySubsystem>()->cooldown;
        default: return manager.subsystem<InventorySubsystem>()->coins;
    }
}

}  // namespace

void SoldierSubsystem::on_value(std::uint8_t previous) {
    // A change from the default is a part of the soldier's arrival, which counts as one update.
    if (previous != 0) UpdateWatch::note(*this);
}

void VitalsSubsystem::describe(ClassBuilder<Self>& type) {
    type.property<&Self::shield>("shield").on_rep<&Self::on_value>();
    type.property<&Self::stamina>("stamina").on_rep<&Self::on_value>();
}

void AbilitySubsystem::describe(ClassBuilder<Self>& type) {
    type.property<&Self::charge>("charge").on_rep<&Self::on_value>();
    type.property<&Self::cooldown>("cooldown").on_rep<&Self::on_value>();
}

void InventorySubsystem::describe(ClassBuilder<Self>& type) {
    type.property<&Self::coins>("coins").on_rep<&Self::on_value>();
    type.property<&Self::items>("items").range(0, 200).on_changed<&Self::on_item>();
}

void InventorySubsystem::on_item(const std::int32_t& /*item*/, const std::int32_t& /*previous*/) {
    UpdateWatch::note(*this);
}

void Soldier::describe(ClassBuilder<Self>& type) {
    type.property<&Self::location>("location")
        .range(Vec3(0), far_corner())
        .precision(centimetre)
        .interpolated()
        .on_rep<&Self::on_moved>();
    type.property<&Self::ammo>("ammo").owner_only();
    describe_stats(type.property<&Self::stats>("stats").on_rep<&Self::on_stats>());
    type.default_subobject<&Self::manager>("manager");
    type.multicast_rpc<&Self::play_effect>("play_effect");
    type.multicast_rpc<&Self::announce>("announce").reliable();
}

Loadout Soldier::loadout() const {
    Loadout all{};
    if (manager->subsystems().size() != 3) return all;
    const ReplicatedArray<std::int32_t>& items = manager->subsystem<InventorySubsystem>()->items;
    if (items.size() != item_count) return all;

    std::ranges::copy(stats->steps(), all.begin());
    std::ranges::copy(items, all.begin() + first_item_slot);
    for (std::uint32_t slot = first_subsystem_slot; slot < ammo_slot; ++slot) {
        all[slot] = subsystem_value(*manager, slot);
    }
    all[ammo_slot] = ammo;
    return all;
}

void Soldier::set_loadout(const Loadout& loadout) {
    manager->subsystem<InventorySubsystem>()->items.assign(std::vector<std::int32_t>(item_count));
    for (std::uint32_t slot = 0; slot < loadout.size(); ++slot) set_slot(slot, loadout[slot]);
}

void Soldier::set_slot(std::uint32_t slot, std::int32_t value) {
    if (slot < first_item_slot) {
        stats.edit().set(slot, value);
    } else if (slot < first_subsystem_slot) {
        manager->subsystem<InventorySubsystem>()->items.set(slot - first_item_slot, value);
    } else if (slot < ammo_slot) {
        subsystem_value(*manager, slot) = value;
    } else {
        ammo = value;
    }
}

void Soldier::on_stats(const Stats& previous) {
    // As in `SoldierSubsystem::on_value`.
    if (previous.level != 0) UpdateWatch::note(*this);
}

void Soldier::note_call(bool is_reliable, std::uint8_t argument) {
    if (has_authority()) return;
    game_instance()->subsystem<CallLog>()->entries.push_back({nickname, is_reliable, argument});
    UpdateWatch::note(*this);
}

void Avatar::describe(ClassBuilder<Self>& type) {
    type.input<&Self::step>("controls");
}

void Avatar::on_ownership_changed() {
    if (is_locally_owned()) set_tick_interval(Seconds(0));
}

void Avatar::on_tick(Seconds /*delta*/) {
    set_input(Controls{.forward = 1, .aim = ++aim_});
}

void Avatar::step(const Controls& controls, const Step& /*step*/) {
    if (!has_authority() || controls.forward == 0) return;
    aim_ = controls.aim;
    ++inputs_taken_;
}

void Projectile::describe(ClassBuilder<Self>& type) {
    type.replicated().relevance(Relevance::within(sight_metres));
    type.property<&Self::location>("location").range(Vec3(0), far_corner()).precision(centimetre);
    type.property<&Self::velocity>("velocity").range(-fastest_projectile, fastest_projectile).precision(centimetre);
    type.property<&Self::serial>("serial");
}

void Projectile::on_begin_play() {
    if (!has_authority()) UpdateWatch::note(*this);
}

SHEAF_MODULE(soldiers, module) {
    module.add<SoldierSubsystem, VitalsSubsystem, AbilitySubsystem, InventorySubsystem, SoldierManager, Soldier, Avatar,
               Projectile, CallLog>();
}

}  // namespace sheaf::bench
