#include "console.hpp"

#include "server_host.hpp"

#include <sheaf/core/content/level_file.hpp>
#include <sheaf/core/detail/commands.hpp>
#include <sheaf/core/detail/value_tree.hpp>
#include <sheaf/core/feature/feature_manager.hpp>
#include <sheaf/host/manager_tree.hpp>
#include <sheaf/observers/json.hpp>
#include <sheaf/observers/state_dump.hpp>
#include <sheaf/observers/trace_buffer.hpp>
#include <sheaf/os/os.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <stdexcept>

namespace sheaf::detail {
namespace {

/// A command's output, in whole lines.
using Answer = Result<std::string>;

constexpr std::string_view console_blanks = " \t\r\n";

std::string_view trim_blanks(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(console_blanks)));
    return text.substr(0, text.find_last_not_of(console_blanks) + 1);
}

/// Removes the first word of `text`, and the blanks after it.
std::string_view take_word(std::string_view& text) {
    const std::string_view word = text.substr(0, text.find_first_of(console_blanks));
    text = trim_blanks(text.substr(word.size()));
    return word;
}

/// What follows `words` in `line`, or nothing if it does not start with them.
std::optional<std::string_view> skip_words(std::string_view line, std::string_view words) {
    while (!words.empty()) {
        if (take_word(words) != take_word(line)) return std::nullopt;
    }
    return line;
}

template <class... Args>
std::string answer_line(fmt::format_string<Args...> format, Args&&... args) {
    return printable(fmt::format(format, std::forward<Args>(args)...)) + '\n';
}

FeatureManager& features_of(ServerHost& host) {
    return *host.game().subsystem<FeatureManager>();
}

std::string describe_connection(const ServerHost& host, const Connection& player) {
    if (player.is_local()) return "local";
    if (!player.is_primary()) return "beside " + player.primary().player_name();
    // A player who is being logged out has no session any more.
    const ClientSession* session = host.sessions().find(player);
    if (session != nullptr && player.is_away()) {
        return fmt::format("away for {:.1f} s of {} s", (host.loop().now() - session->away_since()).count(),
                           host.options().reconnect_timeout.count());
    }
    const ConnectionStats stats = player.stats();
    return fmt::format("{}, round trip {:.0f} ms, loss {:.1f}%, {:.0f} B/s out, {:.0f} B/s in, {} B queued",
                       session != nullptr ? session->address() : "", stats.round_trip.count() * 1000, stats.loss * 100,
                       stats.sent_bytes_per_second, stats.received_bytes_per_second, stats.queued_bytes);
}

Answer show_status(ServerHost& host, std::string_view /*argument*/) {
    constexpr std::array states{"waiting for clients", "running", "finishing", "closing", "stopped"};
    std::string features;
    for (const std::string& name : features_of(host).active_features())
        features += (features.empty() ? "" : ", ") + name;
    const std::vector<Connection*> players = host.game().connections();

    std::string text = answer_line("tick {} at {} Hz, {}", host.tick_number(), host.options().tick_rate,
                                   states.at(static_cast<std::size_t>(host.state())));
    text += answer_line("level: {}", host.game().current_world()->level().name());
    for (const Level* level : host.game().current_world()->levels()) {
        if (!level->is_added()) continue;
        text += answer_line("  added {}: from {}, for {}", level->name(), level->source_name(),
                            level->group().empty() ? "everybody" : "the group " + level->group());
    }
    text += answer_line("features: {}", features.empty() ? "none" : features);
    text += answer_line("players: {}, joining: {}", players.size(), host.sessions().joining_count());
    for (const Connection* player : players)
        text += answer_line("  {} {}: {}", player->id(), player->player_name(), describe_connection(host, *player));
    return text;
}

Answer show_tree(ServerHost& host, std::string_view /*argument*/) {
    return manager_tree(host.engine());
}

Answer show_member(const Object& object, std::string_view name) {
    const Property* member = object.type().info().find_member(name);
    if (member == nullptr) return Error{fmt::format("{} has no property {}", object.path(), name)};
    const auto name_reference = [](const AnchorPtr& target) { return Value{guid_of(target).value}; };
    return to_json(to_value(*member, object, name_reference)) + '\n';
}

Answer show_object(ServerHost& host, std::string_view path) {
    // The whole path is tried first, because an object's name may contain a dot.
    if (const Object* object = host.engine().find_object(path)) return to_json(dump_object(*object)) + '\n';
    const std::size_t dot = path.rfind('.');
    const Object* holder = dot == std::string_view::npos ? nullptr : host.engine().find_object(path.substr(0, dot));
    if (holder == nullptr) return Error{fmt::format("no object has the path {}", path)};
    return show_member(*holder, path.substr(dot + 1));
}

/// Answers with `confirmation`, or with the error.
Answer confirm(const Result<void>& result, std::string_view confirmation) {
    if (!result) return Error{result.error()};
    return answer_line("{}", confirmation);
}

Answer load_feature(ServerHost& host, std::string_view name) {
    return confirm(features_of(host).load(name), fmt::format("feature {} is loaded", name));
}

Answer unload_feature(ServerHost& host, std::string_view name) {
    // The manager takes an unknown feature for one that is unloaded already, which would hide a typo.
    if (!features_of(host).state(name)) return Error{fmt::format("there is no feature named {}", name)};
    return confirm(features_of(host).unload(name), fmt::format("feature {} is unloaded", name));
}

Answer activate_feature(ServerHost& host, std::string_view name) {
    // If its module has been rebuilt, clients must follow before it has objects. `activate` reports a failure.
    if (features_of(host).load(name)) host.reload_rebuilt_modules();
    return confirm(features_of(host).activate(name), fmt::format("feature {} is active", name));
}

Answer deactivate_feature(ServerHost& host, std::string_view name) {
    return confirm(features_of(host).deactivate(name), fmt::format("feature {} is inactive", name));
}

Answer travel_to(ServerHost& host, std::string_view name_or_file) {
    const Result<LevelDescription> level = load_level(host.engine(), name_or_file);
    if (!level) return Error{level.error()};
    try {
        host.game().travel(*level);
    } catch (const std::invalid_argument& error) {
        return Error{error.what()};
    }
    return answer_line("travelling to {}", level->name);
}

Answer add_level(ServerHost& host, std::string_view arguments) {
    const std::string_view source = take_word(arguments);
    try {
        const Level& level = host.game().current_world()->add_level(source, {.group = std::string(arguments)});
        return answer_line("added the level {}", level.name());
    } catch (const std::invalid_argument& error) {
        return Error{error.what()};
    }
}

Answer remove_level(ServerHost& host, std::string_view name) {
    World& world = *host.game().current_world();
    Level* level = world.find_level(name);
    if (level == nullptr || !level->is_added()) return Error{fmt::format("no added level is named {}", name)};
    world.remove_level(*level);
    return answer_line("removed the level {}", name);
}

Answer save_now(ServerHost& host, std::string_view /*argument*/) {
    return confirm(host.save(), "saved");
}

Answer reload_module(ServerHost& host, std::string_view name) {
    return confirm(host.reload_file(name), fmt::format("reloaded the module {}", name));
}

Answer kick_player(ServerHost& host, std::string_view name) {
    // A game's command takes a name with spaces in quotes, so this one does too, unless they are part of the name.
    const bool is_quoted = name.size() > 2 && name.starts_with('"') && name.ends_with('"');
    if (is_quoted && host.game().find_connection(name) == nullptr) name = name.substr(1, name.size() - 2);
    Connection* player = host.game().find_connection(name);
    if (player == nullptr) return Error{fmt::format("no player is named {}", name)};
    if (player->is_local()) return Error{fmt::format("{} plays in this process, and cannot be kicked", name)};
    player->kick("removed from the server's console");
    return answer_line("kicked {}", name);
}

Answer trace_to(ServerHost& host, std::string_view file) {
    return confirm(host.start_trace(std::string(file)), fmt::format("tracing to {}", file));
}

Answer trace_on(ServerHost& host, std::string_view /*argument*/) {
    return confirm(host.switch_trace(true), "tracing is on");
}

Answer trace_off(ServerHost& host, std::string_view /*argument*/) {
    return confirm(host.switch_trace(false), "tracing is off");
}

Answer trace_only(ServerHost& host, std::string_view terms) {
    return confirm(host.filter_trace(terms == "all" ? "" : terms), fmt::format("the trace keeps {}", terms));
}

Answer drop_buffer(ServerHost& host, std::string_view /*argument*/) {
    return confirm(host.keep_trace_buffer(Seconds(0)), "the trace buffer is off");
}

Answer keep_buffer(ServerHost& host, std::string_view argument) {
    const std::optional<double> seconds = os::take_real(argument);
    if (!seconds || !argument.empty()) return Error{"usage: trace buffer SECONDS, or trace buffer off"};
    return confirm(host.keep_trace_buffer(Seconds(*seconds)), fmt::format("the trace buffer keeps {} s", *seconds));
}

/// For what would stall the match. `job` runs on another thread, and its answer is printed when it has one.
Answer answer_later(ServerHost& host, std::function<Answer()> job) {
    const bool is_added = host.console_jobs().add([job = std::move(job)] {
        try {
            const Answer answer = job();
            return answer ? *answer : answer_line("error: {}", answer.error());
        } catch (const std::exception& error) {
            return answer_line("error: {}", error.what());
        }
    });
    if (!is_added) return Error{fmt::format("{} slow commands have yet to answer", ConsoleJobs::max_jobs)};
    return std::string();
}

Answer save_buffer(ServerHost& host, std::string_view name) {
    const std::shared_ptr<const TraceBuffer> buffer = host.trace_buffer();
    if (!buffer) {
        return Error{
            "this server keeps no trace buffer; start it with --trace-buffer SECONDS, or keep one from now "
            "on with: trace buffer SECONDS"};
    }
    if (const Result<void> allowed = host.check_trace_file(std::string(name)); !allowed) return Error{allowed.error()};
    return answer_later(host, [buffer, file = std::string(name)]() -> Answer {
        const Result<TraceExcerpt> written = buffer->write_to(file);
        if (!written) return Error{written.error()};
        return answer_line("wrote ticks {} to {} to {}", written->first_tick, written->last_tick, file);
    });
}

Answer ask_why(ServerHost& host, std::string_view question) {
    if (!host.why_parser) {
        return Error{
            "only sheaf-server and the programs of sheaf_add_programs answer why; here, use trace save FILE "
            "and sheaf-trace why"};
    }
    const Result<WhyTask> task = host.why_parser(question);
    if (!task) return Error{task.error()};
    // A new buffer starts with the objects and the decisions as they stand, which answers most questions about now.
    if (!host.trace_buffer()) {
        if (const Result<void> kept = host.keep_trace_buffer(usual_trace_buffer); !kept) return Error{kept.error()};
        host.engine().log().info(fmt::format(
            "the trace buffer was off, so why knows nothing before tick {}; it is now on, until: trace buffer off",
            host.tick_number()));
    }
    return answer_later(host, [buffer = host.trace_buffer(), task = *task]() -> Answer {
        const Result<std::string> answer = task(*buffer);
        return answer ? Answer(*answer + '\n') : answer;
    });
}

Answer control_profile(ServerHost& host, std::string_view argument) {
    ServerProfile& profile = host.profile();
    if (argument == "reset") {
        profile.reset();
        return answer_line("the profile is reset");
    }
    if (!argument.empty() && argument != "on" && argument != "off") return Error{"usage: profile [on|off|reset]"};
    profile.set_on(argument != "off");
    return argument.empty() ? profile.table() : answer_line("the profile is {}", argument);
}

Answer quit_match(ServerHost& host, std::string_view /*argument*/) {
    host.finish();
    return answer_line("ending the match");
}

Answer show_help(ServerHost& host, std::string_view argument);

struct ConsoleCommand {
    std::string_view words;
    std::string_view argument;  ///< One in brackets may be left out.
    std::string_view summary;
    Answer (*run)(ServerHost&, std::string_view argument);
    bool changes_game = false;

    bool takes(std::string_view text) const { return argument.starts_with('[') || text.empty() == argument.empty(); }
    std::string usage() const { return std::string(trim_blanks(fmt::format("{} {}", words, argument))); }
};

constexpr std::array console_commands{
    ConsoleCommand{"status", "", "the tick, the levels, the features and each player's link", show_status},
    ConsoleCommand{"tree", "", "the Manager graph", show_tree},
    ConsoleCommand{"get", "PATH", "an object as JSON, or with PATH.PROPERTY one value", show_object},
    ConsoleCommand{"feature load", "NAME", "read a feature and load its module", load_feature, true},
    ConsoleCommand{"feature unload", "NAME", "drop an inactive feature and its module", unload_feature, true},
    ConsoleCommand{"feature activate", "NAME", "switch a feature on", activate_feature, true},
    ConsoleCommand{"feature deactivate", "NAME", "switch a feature off", deactivate_feature, true},
    ConsoleCommand{"travel", "LEVEL", "move everybody to another level", travel_to, true},
    ConsoleCommand{"level add", "LEVEL [GROUP]", "add a level to the world, for a group or for all", add_level, true},
    ConsoleCommand{"level remove", "NAME", "remove an added level", remove_level, true},
    ConsoleCommand{"save", "", "write the save now", save_now},
    ConsoleCommand{"reload", "MODULE", "load a rebuilt module on every side", reload_module, true},
    ConsoleCommand{"kick", "NAME", "disconnect a player", kick_player},
    ConsoleCommand{"trace to", "FILE", "start a trace in mid-match", trace_to},
    ConsoleCommand{"trace off", "", "suspend the trace", trace_off},
    ConsoleCommand{"trace on", "", "resume it", trace_on},
    ConsoleCommand{"trace filter", "TERMS", "keep only conn=, class= or actor=; or all", trace_only},
    ConsoleCommand{"trace buffer off", "", "stop keeping a trace in memory", drop_buffer},
    ConsoleCommand{"trace buffer", "SECONDS", "keep the last part of a trace in memory", keep_buffer},
    ConsoleCommand{"trace save", "FILE", "write that buffer as a trace", save_buffer},
    ConsoleCommand{"why", "PATH --client NAME", "why a client has or lacks it; also PATH.MEMBER and --at TICK",
                   ask_why},
    ConsoleCommand{"profile", "[on|off|reset]", "time and bytes by Manager and subsystem", control_profile},
    ConsoleCommand{"quit", "", "end the match once clients have everything", quit_match},
    ConsoleCommand{"help", "", "this list", show_help},
};

static_assert(std::ranges::all_of(console_commands,
                                  [](const ConsoleCommand& each) {
                                      return std::ranges::count(reserved_commands,
                                                                each.words.substr(0, each.words.find(' '))) == 1;
                                  }),
              "a game could take a name that the console uses");

std::string help_line(std::string_view usage, std::string_view summary) {
    return answer_line("{}", trim_blanks(fmt::format("{:<23}  {}", usage, summary)));
}

Answer show_help(ServerHost& host, std::string_view /*argument*/) {
    std::string text;
    for (const ConsoleCommand& each : console_commands) text += help_line(each.usage(), each.summary);
    for (const Command* each : list_commands(host.engine()))
        text += help_line(each->name + " " + each->parameters, each->help);
    return text;
}

/// A game's text may quote a player, so it is escaped like the console's own, line by line.
std::string as_whole_lines(std::string_view text) {
    std::string lines;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        lines += answer_line("{}", line);
        text.remove_prefix(std::min(text.size(), line.size() + 1));
    }
    return lines;
}

/// The usages of the console's commands that start with that word, as in `level add LEVEL, or level remove NAME`.
std::string usages_of(std::string_view first_word) {
    std::string usages;
    for (const ConsoleCommand& each : console_commands) {
        if (skip_words(each.words, first_word)) usages += (usages.empty() ? "" : ", or ") + each.usage();
    }
    return usages;
}

/// For a line that is none of the console's own commands.
Answer dispatch_game_command(ServerHost& host, std::string_view line) {
    // Gameplay is frozen, so that every client can reach the last state.
    if (host.state() >= ServerState::finishing) return Error{"the match is over"};

    std::string_view arguments = line;
    const std::string_view name = take_word(arguments);
    if (const std::optional<Answer> answer = run_game_command(host.engine(), name, arguments))
        return *answer ? Answer(as_whole_lines(**answer)) : *answer;
    if (const std::string usages = usages_of(name); !usages.empty()) return Error{"usage: " + usages};
    const std::string hint = suggest_command(host.engine(), name);
    return Error{fmt::format("unknown command \"{}\"{}", line, hint.empty() ? "; help lists them" : hint)};
}

Answer dispatch_command(ServerHost& host, std::string_view line) {
    if (line.empty()) return std::string();
    for (const ConsoleCommand& command : console_commands) {
        const std::optional<std::string_view> argument = skip_words(line, command.words);
        if (!argument) continue;
        if (!command.takes(*argument)) return Error{"usage: " + command.usage()};
        if (command.changes_game && host.state() >= ServerState::finishing) return Error{"the match is over"};
        return command.run(host, *argument);
    }
    return dispatch_game_command(host, line);
}

}  // namespace

CommandAnswer run_command(ServerHost& host, std::string_view line) {
    const Answer answer = dispatch_command(host, trim_blanks(line));
    if (answer) return {.ok = true, .text = *answer};
    return {.ok = false, .text = answer_line("error: {}", answer.error())};
}

}  // namespace sheaf::detail
