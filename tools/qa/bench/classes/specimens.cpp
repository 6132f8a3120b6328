#include "classes/specimens.hpp"

#include "scene/units.hpp"

namespace sheaf::bench {
namespace {

// These four serve `MotionComponent` and `MotionSubsystem` alike.

template <class Motion>
void describe_motion(ClassBuilder<Motion>& type) {
    type.replicated();
    type.template property<&Motion::position>("position")
        .range(Vec3(0), Vec3(field_metres, field_metres, height_metres))
        .precision(centimetre);
    type.template property<&Motion::yaw>("yaw");
    type.template property<&Motion::health>("health").range(0, 100);
}

void copy_motion(auto& motion, const Walker& walker) {
    motion.position = walker.location;
    motion.yaw = walker.yaw;
    motion.health = walker.health;
}

void make_move(auto& motion, const Move& move, const Script& script) {
    take_step(motion.position.edit(), move, script);
    motion.yaw = move.yaw;
    if (move.health) motion.health = *move.health;
}

Values with_motion(Values values, const auto* motion) {
    if (motion == nullptr) return values;
    const auto [x, y, z] = to_position(motion->position);
    values.insert(values.end(), {x, y, z, motion->yaw, motion->health});
    return values;
}

/// A number below `count` that follows from the move's random numbers.
std::uint32_t choice_of(const Move& move, std::size_t count) {
    constexpr std::uint32_t steps = 2 * longest_step + 1;
    return ((move.yaw * steps + move.step_x + longest_step) * steps + move.step_y + longest_step) %
           static_cast<std::uint32_t>(count);
}

template <class Owner>
void interpolate_location(ClassBuilder<Owner>& type) {
    type.template property<&Owner::location>("location")
        .range(Vec3(0), Vec3(field_metres, field_metres, height_metres))
        .precision(centimetre)
        .interpolated();
}

}  // namespace

Values Specimen::values(const Connection* /*viewer*/) const {
    const auto [x, y, z] = to_position(location);
    return {x, y, z, yaw, health, team};
}

void ArmedSpecimen::describe(ClassBuilder<Self>& type) {
    type.property<&Self::ammo>("ammo").owner_only();
}

void ArmedSpecimen::fill(const ActorState& state) {
    Specimen::fill(state);
    ammo = state.health + 1;
}

Values ArmedSpecimen::values(const Connection* viewer) const {
    Values all = Specimen::values(viewer);
    all.push_back(viewer == nullptr || viewer == owning_connection() ? ammo.get() : 0);
    return all;
}

void SmoothSpecimen::describe(ClassBuilder<Self>& type) {
    interpolate_location(type);
}

void MotionComponent::describe(ClassBuilder<Self>& type) {
    describe_motion(type);
}

void MotionSubsystem::describe(ClassBuilder<Self>& type) {
    describe_motion(type);
}

void ComponentSpecimen::describe(ClassBuilder<Self>& type) {
    type.default_subobject<&Self::motion>("motion");
}

void ComponentSpecimen::fill(const ActorState& state) {
    Specimen::fill(state);
    copy_motion(*motion, *this);
}

void ComponentSpecimen::change(const Move& move, const Script& script) {
    make_move(*motion, move, script);
}

Values ComponentSpecimen::values(const Connection* viewer) const {
    return with_motion(Specimen::values(viewer), motion.get());
}

void ManagerSpecimen::describe(ClassBuilder<Self>& type) {
    type.default_subobject<&Self::manager>("manager");
}

void ManagerSpecimen::fill(const ActorState& state) {
    Specimen::fill(state);
    copy_motion(*manager->subsystem<MotionSubsystem>(), *this);
}

void ManagerSpecimen::change(const Move& move, const Script& script) {
    make_move(*manager->subsystem<MotionSubsystem>(), move, script);
}

Values ManagerSpecimen::values(const Connection* viewer) const {
    return with_motion(Specimen::values(viewer), manager->subsystem<MotionSubsystem>());
}

void Part::describe(ClassBuilder<Self>& type) {
    type.replicated().property<&Self::wear>("wear");
}

void Assembly::add_parts(std::uint32_t count) {
    for (std::uint32_t index = 0; index < count; ++index) {
        parts_.emplace_back(&add_component<Part>([&](Part& part) { part.wear = index % 100; }));
    }
}

Values Assembly::values(const Connection* viewer) const {
    Values all = Specimen::values(viewer);
    for (const Part* part : components<Part>()) all.push_back(part->wear);
    return all;
}

void WearingAssembly::change(const Move& move, const Script& /*script*/) {
    ++parts()[choice_of(move, parts().size())]->wear;
}

void StatsSpecimen::describe(ClassBuilder<Self>& type) {
    describe_stats(type.property<&Self::stats>("stats"));
}

void StatsSpecimen::fill(const ActorState& state) {
    Specimen::fill(state);
    for (std::uint32_t member = 0; member < Stats::member_count; ++member) {
        stats.edit().set(member, state.name[member]);
    }
}

void StatsSpecimen::change(const Move& move, const Script& /*script*/) {
    const std::uint32_t choice = choice_of(move, Stats::member_count * (Stats::most_steps + 1));
    stats.edit().set(choice % Stats::member_count, static_cast<std::int32_t>(choice / Stats::member_count));
}

Values StatsSpecimen::values(const Connection* viewer) const {
    Values all = Specimen::values(viewer);
    for (const std::int32_t member : stats->steps()) all.push_back(member);
    return all;
}

void Caller::describe(ClassBuilder<Self>& type) {
    type.multicast_rpc<&Self::play_effect>("play_effect");
}

void Caller::change(const Move& move, const Script& /*script*/) {
    call<&Self::play_effect>(move.yaw);
}

void Caller::play_effect(std::uint8_t effect) {
    ++calls_;
    argument_sum_ += effect;
}

Values Caller::values(const Connection* viewer) const {
    Values all = Specimen::values(viewer);
    all.insert(all.end(), {calls_, argument_sum_});
    return all;
}

void ReliableCaller::describe(ClassBuilder<Self>& type) {
    type.multicast_rpc<&Self::announce>("announce").reliable();
}

void ReliableCaller::change(const Move& move, const Script& /*script*/) {
    call<&Self::announce>(move.yaw);
}

void PawnSpecimen::describe(ClassBuilder<Self>& type) {
    interpolate_location(type);
    type.default_subobject<&Self::motion>("motion").default_subobject<&Self::manager>("manager");
}

void PawnSpecimen::fill(const ActorState& state) {
    ArmedSpecimen::fill(state);
    copy_motion(*motion, *this);
    copy_motion(*manager->subsystem<MotionSubsystem>(), *this);
}

void PawnSpecimen::change(const Move& move, const Script& script) {
    take_step(location.edit(), move, script);
    yaw = move.yaw;
    if (move.health) manager->subsystem<MotionSubsystem>()->health = *move.health;
}

Values PawnSpecimen::values(const Connection* viewer) const {
    return with_motion(with_motion(ArmedSpecimen::values(viewer), motion.get()), manager->subsystem<MotionSubsystem>());
}

SHEAF_MODULE(specimens, module) {
    module.add<Specimen, ArmedSpecimen, SmoothSpecimen, MotionComponent, SpecimenSubsystem, MotionSubsystem,
               SpecimenManager, ComponentSpecimen, ManagerSpecimen, Part, Assembly, WearingAssembly, StatsSpecimen,
               Caller, ReliableCaller, PawnSpecimen>();
}

}  // namespace sheaf::bench
