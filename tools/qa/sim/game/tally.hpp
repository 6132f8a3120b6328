#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace sim {

// clang-format off
#define SHEAF_SIM_EVENTS(X)                                                                                          \
    X(ticks) X(spawns) X(spawn_bursts) X(destroys) X(writes) X(moves) X(crowd_writes) X(container_edits)             \
    X(reference_writes) X(struct_writes) X(large_values) X(capped_writes) X(components_added) X(components_removed)  \
    X(subsystems_added) X(subsystems_removed) X(plain_objects_added) X(plain_objects_removed) X(feature_switches)    \
    X(travels) X(tours) X(ownership_changes) X(group_changes) X(relevance_changes) X(visibility_changes)             \
    X(possessions) X(inputs) X(calls_to_clients) X(calls_to_server) X(calls_from_logins) X(full_queues)              \
    X(server_reactions) X(client_reactions) X(forbidden_attempts) X(joins) X(leaves) X(kicks) X(finishes) X(stops)   \
    X(listen_servers) X(packets) X(packets_lost) X(loss_bursts) X(blackouts) X(packets_duplicated)                   \
    X(packets_overtaken) X(delayed_links) X(bottlenecks) X(tight_budgets) X(counter_wraps) X(link_cuts)              \
    X(resumptions) X(states_checked) X(unlisted_callbacks) X(ordered_steps) X(notifications_checked)                 \
    X(host_notifications) X(calls_run) X(owed_calls_run) X(calls_out_of_sight) X(references_resolved)                \
    X(markers_in_packets) X(crowded_ticks) X(convergences) X(dumps_compared)                                        \
    X(named_group_changes) X(combined_rules) X(joint_sends) X(large_joint_sends) X(ties_checked)                     \
    X(moves_within_actors) X(moves_between_actors) X(moves_of_subsystems) X(moves_of_trees) X(requests)              \
    X(results) X(requests_refused) X(requests_cut_off) X(levels_added) X(levels_removed) X(levels_held)              \
    X(spawns_in_added_levels) X(actors_moved) X(placed_actors_moved) X(survivals) X(saves) X(restarts)               \
    X(restored_objects) X(restored_player_actors) X(worlds_restored) X(shared_predictions) X(adoptions)              \
    X(stand_ins_removed) X(extrapolated_actors) X(attachments) X(actors_paced_by_distance)
// clang-format on

/// What a match can exercise.
enum class Event : std::uint8_t {
#define SHEAF_SIM_ENUMERATOR(name) name,
    SHEAF_SIM_EVENTS(SHEAF_SIM_ENUMERATOR)
#undef SHEAF_SIM_ENUMERATOR
};

inline constexpr std::array event_names{
#define SHEAF_SIM_NAME(name) std::string_view(#name),
    SHEAF_SIM_EVENTS(SHEAF_SIM_NAME)
#undef SHEAF_SIM_NAME
};

#undef SHEAF_SIM_EVENTS

/// How often each event happened.
struct Tally {
    std::array<std::uint64_t, event_names.size()> counts{};

    void add(Event event, std::uint64_t count = 1) { counts[static_cast<std::size_t>(event)] += count; }
    std::uint64_t operator[](Event event) const { return counts[static_cast<std::size_t>(event)]; }
    Tally& operator+=(const Tally& other) {
        for (std::size_t i = 0; i < counts.size(); ++i) counts[i] += other.counts[i];
        return *this;
    }
    bool operator==(const Tally&) const = default;
};

}  // namespace sim
