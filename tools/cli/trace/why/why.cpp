#include "why/why.hpp"

#include "read/trace_reader.hpp"
#include "why/delivery_tracker.hpp"

#include <sheaf/core/base/log.hpp>
#include <sheaf/observers/json.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

namespace sheaf::trace {
namespace {

constexpr ReadOptions why_reading{.keeps_json = false, .one_match = true};

struct WhyOptions {
    std::string subject;
    std::string client;
    std::vector<std::string> files;
    std::uint64_t last_tick = UINT64_MAX;
    bool json = false;
};

/// The traces that concern the question, and the objects and players in them.
struct Evidence {
    MatchIndex index;
    std::string server_file;
    std::vector<std::string> client_files;
    ExitCode code = ExitCode::success;
};

std::uint64_t tick_of_record(const Content& content) {
    if (const auto* bunch = std::get_if<Bunch>(&content)) return bunch->tick;
    const auto* event = std::get_if<Event>(&content);
    return event != nullptr ? event->tick : 0;
}

/// Returns what is wrong with the file's place among the others, or nothing.
std::string gather_evidence(const std::string& file, const WhyOptions& options, Evidence& evidence,
                            Terminal& terminal) {
    std::error_code ignored;
    if (file == "-" || std::filesystem::is_fifo(file, ignored))
        return "why reads each trace twice, so it needs files and not pipes";
    TraceReader reader(file, terminal, why_reading);
    for (bool is_first = true; const std::optional<Record> record = reader.next(); is_first = false) {
        const auto* header = std::get_if<Header>(&record->content);
        if (is_first && header != nullptr && header->role == "proxy") {
            if (header->client != options.client) break;
            evidence.client_files.push_back(file);
        } else if (is_first && !std::exchange(evidence.server_file, file).empty()) {
            return file + " is a second server's trace";
        }
        const auto* event = std::get_if<Event>(&record->content);
        if (event != nullptr && event->tick <= options.last_tick) evidence.index.learn(*event);
    }
    evidence.code = std::max(evidence.code, reader.finish());
    return {};
}

void read_again(const std::string& file, std::uint64_t last_tick, const std::function<void(const Content&)>& take) {
    // Any errors in the file were reported on the first pass.
    Terminal mute = Terminal::muted();
    TraceReader reader(file, mute, why_reading);
    while (const std::optional<Record> record = reader.next()) {
        if (tick_of_record(record->content) <= last_tick) take(record->content);
    }
}

Value answer_json(const Question& question, const Timeline& timeline, const Verdict& verdict) {
    Value::List life;
    for (const Moment& moment : timeline.moments()) {
        life.push_back({Value::Record{{"tick", {moment.tick}}, {"text", {moment.text}}}});
    }
    Value::Record answer{{"path", {question.object->path}},
                         {"guid", {question.object->guid.value}},
                         {"class", {question.object->class_name}},
                         {"property", question.property.empty() ? Value{} : Value{question.property}},
                         {"client", {question.client}},
                         {"conn", {std::uint64_t{question.connection}}},
                         {"has", verdict.has ? Value{*verdict.has} : Value{}},
                         {"cause", {verdict.cause}},
                         {"verdict", {verdict.text}}};
    answer.push_back({"life", {std::move(life)}});
    return {std::move(answer)};
}

void print_answer(const Question& question, const Timeline& timeline, const Verdict& verdict, Terminal& terminal) {
    const TracedObject& object = *question.object;
    const std::string subject = object.path + (question.property.empty() ? "" : "." + question.property);
    const std::string guid = object.guid ? fmt::format("#{}, ", object.guid.value) : "";
    terminal.print(terminal.tinted(Tint::bold, printable(subject)) +
                   printable(fmt::format(" ({}{}) for {}", guid, object.class_name, question.client)));
    for (const Moment& moment : timeline.moments()) {
        terminal.print(terminal.tinted(Tint::faint, fmt::format("  tick {:<5} ", moment.tick)) +
                       printable(moment.text));
    }
    const Tint known = verdict.has == true ? Tint::green : Tint::red;
    terminal.print(terminal.tinted(verdict.has ? known : Tint::yellow, printable(verdict.text)));
}

ExitCode explain_why(const WhyOptions& options, Terminal& terminal) {
    const auto refuse = [&](const std::string& problem) {
        terminal.complain(printable(problem));
        return ExitCode::bad_input;
    };
    Evidence evidence;
    for (const std::string& file : options.files) {
        if (const std::string problem = gather_evidence(file, options, evidence, terminal); !problem.empty())
            return refuse(problem);
    }
    if (evidence.server_file.empty()) return refuse("why needs the server's trace, which holds the decisions");
    const Result<Question> question = evidence.index.ask(options.subject, options.client);
    if (!question) return refuse(question.error());

    ClientEvidence client_evidence;
    for (const std::string& file : evidence.client_files) {
        read_again(file, options.last_tick,
                   [&](const Content& content) { client_evidence.read(content, *question, evidence.index); });
    }
    DeliveryTracker tracker(*question, evidence.index, client_evidence);
    read_again(evidence.server_file, options.last_tick, [&](const Content& content) { tracker.read(content); });
    Timeline timeline = tracker.timeline();
    timeline.merge(client_evidence.timeline);

    if (options.json)
        terminal.print(detail::to_json(answer_json(*question, timeline, tracker.verdict())));
    else
        print_answer(*question, timeline, tracker.verdict(), terminal);
    return evidence.code;
}

}  // namespace

Command why_command() {
    Command command{"why", "Say why a client does or does not have an object or a value",
                    "Name the object by its path, the end of its path, its GUID, or its class if it is the only one."};
    WhyOptions& options = command.runs(explain_why);
    command.argument("PATH[.PROPERTY]", "The object, or one of its values", options.subject);
    command.arguments("FILE", "The server's trace, and the client's if there is one", options.files);
    command.option("--client", "NAME", "The player", options.client);
    command.parameters.back().kind = Parameter::Kind::required_option;
    command.option("--at", "TICK", "Answer for this tick, and not for the end of the trace", options.last_tick);
    command.flag("--json", "Print the answer as one JSON object", options.json);
    return command;
}

}  // namespace sheaf::trace
