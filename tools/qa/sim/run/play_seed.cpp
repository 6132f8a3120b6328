#include "run/play_seed.hpp"

#include "run/simulation.hpp"

#include <exception>
#include <filesystem>
#include <fstream>

namespace sim {
namespace {

void count_evidence(const Evidence& evidence, Tally& tally) {
    tally.add(Event::states_checked, evidence.states);
    tally.add(Event::unlisted_callbacks, evidence.unlisted_callbacks);
    tally.add(Event::ordered_steps, evidence.ordered_steps);
    tally.add(Event::markers_in_packets, evidence.markers_found);
    tally.add(Event::owed_calls_run, evidence.calls_owed);
    tally.add(Event::calls_out_of_sight, evidence.calls_out_of_sight);
    tally.add(Event::references_resolved, evidence.references_resolved);
    tally.add(Event::host_notifications, evidence.host_notifications);
    tally.add(Event::crowded_ticks, evidence.crowded_ticks);
    tally.add(Event::ties_checked, evidence.ties);
    tally.add(Event::results, evidence.results);
    tally.add(Event::requests_refused, evidence.requests_refused);
    tally.add(Event::requests_cut_off, evidence.requests_cut_off);
    tally.add(Event::levels_held, evidence.levels_held);
    tally.add(Event::survivals, evidence.survivals);
    tally.add(Event::restored_objects, evidence.restored_objects);
    tally.add(Event::restored_player_actors, evidence.restored_player_actors);
}

std::optional<SavePoint> play_match(std::uint64_t seed, const std::string& trace_folder, std::size_t threads,
                                    std::optional<SavePoint> start, Outcome& outcome) {
    Oracle oracle;
    std::optional<SavePoint> save;
    try {
        save = Simulation(seed, trace_folder, threads, oracle, outcome, std::move(start)).play();
        oracle.match_ended();
    } catch (const std::exception& error) {
        oracle.report(0, std::string("an exception: ") + error.what());
    }
    if (!trace_folder.empty()) {
        std::ofstream file(trace_folder + "/history.log");
        oracle.write_history(file);
    }
    outcome.violations = oracle.violations();
    count_evidence(oracle.evidence(), outcome.tally);
    return save;
}

}  // namespace

Outcome play_seed(std::uint64_t seed, const std::string& trace_folder, std::size_t threads) {
    Outcome outcome;
    std::optional<SavePoint> save = play_match(seed, trace_folder, threads, {}, outcome);
    for (unsigned restart = 1; save && outcome.violations.empty(); ++restart) {
        const std::string folder = trace_folder.empty() ? "" : trace_folder + "/restart-" + std::to_string(restart);
        if (!folder.empty()) std::filesystem::create_directory(folder);
        outcome.tally.add(Event::restarts);
        save = play_match(scramble(seed) + restart, folder, threads, std::move(save), outcome);
        for (Violation& violation : outcome.violations)
            violation.message = "after restart " + std::to_string(restart) + ", " + violation.message;
    }
    return outcome;
}

}  // namespace sim
