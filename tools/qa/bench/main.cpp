#include "report/class_report.hpp"
#include "report/save_report.hpp"
#include "report/scene_report.hpp"
#include "report/tracing_report.hpp"
#include "run/class_runs.hpp"
#include "run/colyseus_run.hpp"
#include "run/enet_floor.hpp"
#include "run/save_runs.hpp"
#include "run/sheaf_run.hpp"

#include <sheaf/host/program.hpp>
#include <sheaf/net/detail/udp_transport.hpp>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <memory>
#include <optional>

namespace sheaf::bench {
namespace {

/// What `ServerOptions::threads` allows.
constexpr std::uint32_t most_threads = 64;

struct Request {
    Plan plan;
    std::string scene;
    std::optional<std::uint32_t> actors;
    std::optional<std::uint32_t> clients;
    std::optional<std::uint32_t> changes;
    std::optional<std::uint32_t> ticks;
    std::optional<std::uint32_t> warm_up_ticks;
    std::optional<std::uint32_t> repeats;
    std::string link;
    std::vector<std::string> row_names;
    std::vector<ClassRow> rows;
    bool skips_floor = false;
    bool wants_peers = false;
    bool wants_json = false;

    bool is_classes() const { return scene == "classes"; }
    bool is_saves() const { return scene == "saves"; }
    [[nodiscard]] bool is_tracing() const { return scene == "tracing"; }
};

void add_flags(program::CommandLine& line, Request& request) {
    CLI::App& app = line.app();
    Plan& plan = request.plan;
    line.add_version_flag();
    app.add_option("SCENE", request.scene,
                   "broadcast, idle, royale, massive, join or managers; or classes, saves or tracing, for their tables")
        ->required()
        ->type_name("");
    app.add_flag("--peers", request.wants_peers, "Measure Colyseus too; it needs Node and npm");
    app.add_flag("--json", request.wants_json, "Print JSON and not a table");
    app.add_flag("--no-floor", request.skips_floor, "Do not measure bare ENet");
    line.add_number<std::uint16_t>(
        "--ticks", request.ticks, "Measured ticks in a run (default: 150; classes: 30; saves: 60 saves; tracing: 300)");
    line.add_number<std::uint16_t>("--warm-up", request.warm_up_ticks,
                                   "Ticks before those (default: 60; classes: 30; saves: 5)");
    line.add_number<std::uint16_t>("--repeats", request.repeats,
                                   "Give the medians of so many runs (default: 1; classes: 5; saves and tracing: 3)");
    line.add_repeatable(
        "--row", "NAME", [&](const std::string& name) { request.row_names.push_back(name); },
        "Measure only this row of classes; repeatable");
    line.add_number<std::uint32_t>("--actors", request.actors, "In place of the scene's");
    line.add_number<std::uint32_t>("--clients", request.clients, "In place of the scene's");
    line.add_number<std::uint32_t>("--changes", request.changes, "Moves a tick, in place of the scene's");
    line.add_number<std::uint16_t>("--threads", plan.threads, "The server's threads for sending (default: 1)");
    app.add_flag("--lock-step", plan.is_lock_step, "Hold the clients while the server ticks, and time its sending");
    app.add_option("--link", request.link, "Impair each direction, as in loss=5%,delay=50ms")->type_name("SPEC");
    app.add_option("--trace", plan.trace_file, "Let the server write its trace")->type_name("FILE");
    app.add_option("--profile", plan.profiler,
                   "Run this over the steady ticks with the server's process id appended, as in 'perf record -p'")
        ->type_name("COMMAND");
}

/// The scene and the length of a run before the flags change them.
Plan default_plan(const Request& request) {
    if (request.is_classes())
        return {.scene = scene_named("broadcast"), .warm_up_ticks = 30, .ticks = 30, .repeats = 5};
    if (request.is_saves())
        return {.scene = {"saves", 50'000, 1, 1'000}, .warm_up_ticks = 5, .ticks = 60, .repeats = 3};
    if (request.is_tracing()) return {.scene = scene_named("broadcast"), .ticks = 300, .repeats = 3};
    return {.scene = scene_named(request.scene)};
}

void refuse_network_flags(const Request& request) {
    const Plan& plan = request.plan;
    if (request.wants_peers || !request.link.empty() || !plan.trace_file.empty() || !plan.profiler.empty() ||
        plan.threads != 1 || plan.is_lock_step) {
        throw std::invalid_argument(request.scene +
                                    " takes none of --peers, --link, --threads, --lock-step, --trace and --profile");
    }
    if (request.is_saves() && request.clients) throw std::invalid_argument("saves has no clients");
}

void choose_rows(Request& request) {
    const Plan& plan = request.plan;
    if (request.row_names.empty()) request.rows = class_rows(plan.scene);
    for (const std::string& name : request.row_names) request.rows.push_back(class_row_named(plan.scene, name));
}

/// Throws `std::invalid_argument` for what cannot be run.
void complete(Request& request) {
    Plan& plan = request.plan;
    const Plan defaults = default_plan(request);
    Scene& scene = plan.scene = defaults.scene;
    plan.ticks = request.ticks.value_or(defaults.ticks);
    plan.warm_up_ticks = request.warm_up_ticks.value_or(defaults.warm_up_ticks);
    plan.repeats = request.repeats.value_or(defaults.repeats);
    if (request.changes && scene.is_join() != (request.changes == 0U)) {
        throw std::invalid_argument("--changes must be 0 in join, and above 0 in any other scene");
    }
    scene.actors = request.actors.value_or(scene.actors);
    scene.clients = request.clients.value_or(scene.clients);
    scene.changes = request.changes.value_or(scene.changes);
    scene.validate();
    if (scene.clients > detail::max_udp_peers) {
        throw std::invalid_argument(fmt::format("a server takes at most {} clients", detail::max_udp_peers));
    }
    if (plan.ticks == 0 || plan.warm_up_ticks == 0 || plan.repeats == 0) {
        throw std::invalid_argument("--ticks, --warm-up and --repeats must be above 0");
    }
    if (plan.threads == 0 || plan.threads > most_threads) {
        throw std::invalid_argument(fmt::format("--threads must be from 1 to {}", most_threads));
    }
    if (plan.is_lock_step && scene.is_join()) throw std::invalid_argument("--lock-step needs a scene with moves");
    if (request.is_classes() || request.is_saves() || request.is_tracing()) refuse_network_flags(request);
    if (request.is_classes()) return choose_rows(request);
    if (!request.row_names.empty()) throw std::invalid_argument("--row is only for classes");
    if (!request.link.empty()) {
        std::string error;
        plan.link = parse_link_spec(request.link, error);
        if (!plan.link) throw std::invalid_argument("--link: " + error);
    }
    if (request.wants_peers && plan.link.value_or(LinkSpec{}) != LinkSpec{}) {
        throw std::invalid_argument("--link cannot impair the TCP that Colyseus uses; leave out --peers");
    }
    if (!plan.trace_file.empty() && !std::ofstream(plan.trace_file, std::ios::app)) {
        throw std::invalid_argument("cannot write the trace " + plan.trace_file);
    }
}

/// Prints the report, and then throws if the run does not count.
void publish(const auto& report, const Request& request, const std::string& fault) {
    std::cout << (request.wants_json ? report.json() : report.table()) << std::flush;
    if (!fault.empty()) throw std::runtime_error("the run does not count: " + fault);
    if (!std::cout) throw std::runtime_error("cannot write the report");
}

void measure_classes(const Request& request) {
    const std::vector<ClassResult> results = run_classes(request.plan, request.rows, Progress("classes"));
    const auto wrong = std::ranges::find_if(results, [](const ClassResult& each) { return !each.fault.empty(); });
    publish(ClassReport(request.plan, results), request, wrong != results.end() ? wrong->fault : "");
}

void measure_saves(const Request& request) {
    const Plan& plan = request.plan;
    SaveReport report(plan);
    std::string fault;
    for (std::uint32_t repeat = 1; repeat <= plan.repeats && fault.empty(); ++repeat) {
        for (std::size_t index = 0; index < save_rows.size(); ++index) {
            const SaveRow& row = save_rows.at(index);
            const SaveUsage usage =
                run_saves(plan, row, Progress(fmt::format("saves, run {} of {}, {}", repeat, plan.repeats, row.name)));
            report.add(index, usage);
            if (fault.empty()) fault = usage.fault;
        }
    }
    publish(report, request, fault);
}

void measure_tracing(const Request& request) {
    const Plan& plan = request.plan;
    TracingReport report;
    for (std::uint32_t repeat = 1; repeat <= plan.repeats; ++repeat) {
        for (std::size_t scene = 0; scene < tracing_scenes.size(); ++scene) {
            for (std::size_t row = 0; row < tracing_rows.size(); ++row) {
                Progress progress(fmt::format("tracing, run {} of {}, {}, {}", repeat, plan.repeats,
                                              tracing_scenes.at(scene), tracing_rows.at(row).name));
                report.add(scene, row,
                           run_traced(plan, tracing_scenes.at(scene), tracing_rows.at(row), std::move(progress)));
            }
        }
    }
    publish(report, request, "");
}

void measure_scene(const Request& request) {
    const Plan& plan = request.plan;
    if (request.wants_peers) install_colyseus();
    SceneReport report(plan);
    std::string fault;
    // The contenders take turns, so that a slow spell of the machine falls on all of them.
    for (std::uint32_t repeat = 1; repeat <= plan.repeats && fault.empty(); ++repeat) {
        const auto progress = [&](std::string_view contender) {
            return Progress(fmt::format("{}, run {} of {}, {}", plan.scene.name, repeat, plan.repeats, contender));
        };
        const SheafRun run = run_sheaf(plan, progress("Sheaf"));
        report.add_sheaf(run);
        fault = run.clients.fault.get();
        if (run.clients.ticks < run.server.ticks * 0.8 && !plan.scene.is_join()) {
            progress("Sheaf").show(
                "the clients' process fell behind, so acks were fewer and later than they should be");
        }
        if (plan.is_lock_step && run.server.median_send_ms == 0) {
            progress("Sheaf").show(
                "sending is not timed, since the server made packets before it used the task system");
        }
        if (!request.skips_floor) report.add_enet_floor(run_enet_floor(plan, run.server, progress("ENet floor")));
        if (request.wants_peers) report.add_colyseus(run_colyseus(plan, progress("Colyseus")));
    }
    publish(report, request, fault);
}

int measure(const Request& request) {
    if (request.is_classes()) {
        measure_classes(request);
    } else if (request.is_saves()) {
        measure_saves(request);
    } else if (request.is_tracing()) {
        measure_tracing(request);
    } else {
        measure_scene(request);
    }
    return program::exit_success;
}

}  // namespace
}  // namespace sheaf::bench

int main(int argc, char** argv) {
    sheaf::program::CommandLine line(
        "sheaf-bench", "Measures a Sheaf server over UDP on this machine, beside bare ENet and Colyseus.");
    sheaf::bench::Request request;
    sheaf::bench::add_flags(line, request);
    const auto start = [&] {
        sheaf::bench::complete(request);
        return &request;
    };
    return line.run(argc, argv, start, sheaf::bench::measure);
}
