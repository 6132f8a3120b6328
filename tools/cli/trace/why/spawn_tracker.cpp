#include "why/spawn_tracker.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::trace {
namespace {

std::string removal_reason(const Event& removal, const std::string& client) {
    const std::string_view cause = removal.text("cause");
    if (cause == "not_replayed") return "a rollback ran that input again, and the step no longer spawned it";
    if (cause == "switched_off") return client + " switched prediction off";
    return fmt::format("the server ran that input and sent {} no such actor", client);
}

}  // namespace

void SpawnTracker::read(const Content& content) {
    const auto* event = std::get_if<Event>(&content);
    if (event == nullptr || event->class_name != class_name_ || event->find("stand_in") == nullptr) return;
    if (event->name == "spawn_predicted") {
        const std::uint64_t input = event->natural("input");
        Story& spawn = spawns_.add(event->tick, fmt::format("on input {}", input));
        spawn.timeline.add(event->tick, fmt::format("{} spawned a stand-in on input {}.", client_, input));
        spawn.conclude(std::nullopt, "waiting", "still waits for the server's result");
        waiting_[event->natural("stand_in")] = &spawn;
        return;
    }
    const auto entry = waiting_.extract(event->natural("stand_in"));
    if (!entry) return;
    Story& spawn = *entry.mapped();
    // The client's estimate of the tick may step back.
    const std::uint64_t tick = std::max(event->tick, spawn.tick);
    if (event->name == "spawn_adopted") {
        const std::string path = index_.name_of(event->guid);
        spawn.timeline.add(tick, fmt::format("the stand-in became the copy of {}.", path));
        spawn.conclude(true, "adopted", fmt::format("was adopted at tick {} as {}", tick, path));
    } else {
        const std::string reason = removal_reason(*event, client_);
        spawn.timeline.add(tick, fmt::format("the stand-in was removed: {}.", reason));
        spawn.conclude(false, "removed", fmt::format("was removed at tick {}, because {}", tick, reason));
    }
}

Verdict SpawnTracker::finish(Timeline& timeline) const {
    if (spawns_.empty()) return {false, "not_spawned", fmt::format("{} has predicted no spawn of it.", client_)};
    return spawns_.tell(timeline);
}

}  // namespace sheaf::trace
