#include "oracle/level_check.hpp"

#include <algorithm>
#include <utility>

namespace sim {

void LevelCheck::admit(Id level, Clients admitted) {
    Admission& admission = admissions_[level];
    const Clients barred = admission.now & ~admitted;
    for (std::size_t client = 0; barred != 0 && client < max_clients; ++client) {
        if (has(barred, client)) admission.barred_at[client] = verdict_.tick;
    }
    history_.record_loaders(level, history_.loaders_of(level) & admitted);
    admission.barred |= barred;
    admission.admitted |= admitted;
    admission.now = admitted;
}

void LevelCheck::began(Id actor) {
    if (!begun_.insert(actor).second) verdict_.report(3, "the server began " + name_of(actor) + " twice");
}

void LevelCheck::note_carried(Id guid) {
    if (guid != 0 && guid % 2 == 0) lowest_survivor_ = std::min(lowest_survivor_, guid);
}

void LevelCheck::expect_survival(Id actor) {
    survivors_.insert(actor);
    history_.record_survival(verdict_.tick, actor);
}

void LevelCheck::renamed(Id former, Id actor) {
    if (begun_.contains(former)) begun_.insert(actor);
    if (survivors_.erase(former) == 0) return;
    history_.record_survival(0, former);
    expect_survival(actor);
}

void LevelCheck::end_tick(std::span<const ActorFacts> world) {
    for (const Id actor : std::exchange(survivors_, {})) {
        ++verdict_.evidence.survivals;
        if (std::ranges::find(world, actor, &ActorFacts::id) == world.end())
            return verdict_.report(3, "on the server, " + name_of(actor) + " has not survived the travel");
    }
}

void LevelCheck::holds(std::size_t client, Id level) {
    if (level != 0 && !has(admissions_[level].admitted, client))
        verdict_.blame(7, client, "has " + name_of_level(level) + ", to which it is not admitted");
}

void LevelCheck::shows(std::size_t client, const Version& version) {
    // The server sends nothing of a level before it has heard that the client has loaded it.
    const bool was_sent = version.kind == Version::Kind::tick_end && has(version.sight.must, client);
    const Admission& admission = admissions_[version.level];
    if (was_sent && has(admission.now, client) && version.tick > admission.barred_at.at(client))
        history_.record_loaders(version.level, history_.loaders_of(version.level) | only(client));
}

Callback LevelCheck::with_reason_to_judge(std::size_t client, Callback end, const ActorFacts& view) const {
    const auto admission = view.is_placed() ? admissions_.find(view.level) : admissions_.end();
    if (end.reason == EndReason::travel && history_.find_living(view.id()).first != nullptr)
        end.reason = EndReason::irrelevant;
    if (end.reason == EndReason::irrelevant && admission != admissions_.end() && has(admission->second.barred, client))
        end.reason = EndReason::untold;
    return end;
}

void LevelCheck::compare_levels(std::size_t client, const LevelFacts& held, const LevelFacts& real) {
    if (held.path != real.path)
        verdict_.blame(1, client, "has " + name_of_level(held.id) + " as " + held.path + ", not " + real.path);
    for (const auto& [object, guid] : held.guids) {
        const auto twin = real.guids.find(object);
        // A static GUID is odd.
        if (guid != 0 && twin != real.guids.end() && (guid != twin->second || guid % 2 == 0))
            verdict_.blame(6, client,
                           "knows " + name_of(object) + " as " + name_of(guid) + ", which is not its static GUID");
    }
}

void LevelCheck::settled(std::size_t client, std::span<const LevelFacts> levels) {
    for (const LevelFacts& held : levels) {
        const auto real = std::ranges::find(settled_levels_, held.id, &LevelFacts::id);
        if (real == settled_levels_.end())
            verdict_.blame(1, client, "ends with " + name_of_level(held.id) + ", which the server lacks");
        else if (!has(real->admitted, client))
            verdict_.blame(7, client, "ends with " + name_of_level(held.id) + ", to which it is not admitted");
        else
            compare_levels(client, held, *real);
        if (held.id != 0) ++verdict_.evidence.levels_held;
    }
    for (const LevelFacts& real : settled_levels_) {
        if (has(real.admitted, client) && std::ranges::count(levels, real.id, &LevelFacts::id) != 1)
            verdict_.blame(1, client, "ends without exactly one copy of " + name_of_level(real.id));
    }
    for (auto& [level, admission] : admissions_) {
        const bool stays =
            has(admission.now, client) && std::ranges::count(settled_levels_, level, &LevelFacts::id) > 0;
        if (stays)
            history_.record_loaders(level, history_.loaders_of(level) | only(client));
        else
            admission.admitted &= ~only(client);
        admission.barred &= ~only(client);
    }
}

}  // namespace sim
