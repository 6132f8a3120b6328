#include "check/check.hpp"

#include "check/rules.hpp"
#include "read/trace_reader.hpp"
#include "text_table.hpp"
#include "wording.hpp"

#include <sheaf/observers/json.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::trace {
namespace {

struct CheckOptions {
    std::vector<std::string> files;
    std::uint64_t limit = 0;  ///< Of breaches listed for each file. Zero is the default.
    bool json = false;
};

std::string rule_name(Rule rule) {
    return std::string(rule_names.at(static_cast<std::size_t>(rule)));
}

class FileCheck {
public:
    FileCheck(const std::string& file, const CheckOptions& options, Terminal& terminal)
        : options_(options), terminal_(terminal), reader_(file, terminal) {}

    ExitCode run() {
        constexpr std::uint64_t usual_limit = 50;
        const std::uint64_t limit = options_.limit > 0 ? options_.limit : options_.json ? UINT64_MAX : usual_limit;
        while (const std::optional<Record> record = reader_.next()) {
            names_.learn(record->content);
            const auto* bunch = std::get_if<Bunch>(&record->content);
            if (bunch != nullptr) ++bunches_;
            for (const Breach& breach : checker_.check(*record, reader_.is_whole())) {
                if (++breaches_ <= limit) print_breach(*bunch, breach);
            }
        }
        const ExitCode code = reader_.finish();
        if (reader_.is_refused()) return code;
        if (options_.json) {
            print_json_verdict();
        } else {
            if (breaches_ > limit) terminal_.print(fmt::format("… {} more; see --limit", breaches_ - limit));
            print_verdict();
        }
        return std::max(code, breaches_ > 0 ? ExitCode::failure : ExitCode::success);
    }

private:
    void print_breach(const Bunch& bunch, const Breach& breach) {
        const std::string path = names_.path_of(bunch.connection, breach.guid);
        if (options_.json) {
            terminal_.print(detail::to_json({Value::Record{{"type", {std::string("breach")}},
                                                           {"file", {reader_.name()}},
                                                           {"line", {reader_.line_number()}},
                                                           {"tick", {bunch.tick}},
                                                           {"conn", {std::uint64_t{bunch.connection}}},
                                                           {"packet", {bunch.packet}},
                                                           {"rule", {rule_name(breach.rule)}},
                                                           {"guid", {breach.guid.value}},
                                                           {"path", {path}},
                                                           {"reason", {breach.reason}}}}));
            return;
        }
        const std::string place =
            fmt::format("(tick {}, conn {}, packet {})", bunch.tick, bunch.connection, bunch.packet);
        terminal_.print(fmt::format("{}:{}: {}: {} {} {}", detail::json_escaped(reader_.name()), reader_.line_number(),
                                    terminal_.tinted(Tint::red, rule_name(breach.rule)),
                                    guid_label(terminal_, breach.guid, path), breach.reason,
                                    terminal_.tinted(Tint::faint, place)));
    }

    void print_verdict() {
        const std::string verdict = breaches_ == 0 ? terminal_.tinted(Tint::green, "no breach")
                                                   : terminal_.tinted(Tint::red, amount(breaches_, "breach"));
        terminal_.print(fmt::format("{}: {} in {}", terminal_.tinted(Tint::bold, detail::json_escaped(reader_.name())),
                                    verdict, amount(bunches_, "bunch")));
        TextTable table({{"rule"}, {"checks", true}, {"breaches", true}});
        std::uint64_t unknown = 0;
        for (std::size_t i = 0; i < rule_names.size(); ++i) {
            const RuleChecker::Tally& tally = checker_.tally(static_cast<Rule>(i));
            table.add({std::string(rule_names.at(i)), with_commas(tally.checked), with_commas(tally.breaches)},
                      tally.breaches > 0 ? Tint::red : Tint::plain);
            unknown += tally.unknown;
        }
        table.print(terminal_);
        if (unknown == 0) return;
        terminal_.print(fmt::format("  {} could not be made, as the trace lacks part of the match.",
                                    amount(unknown, "more check")));
    }

    void print_json_verdict() {
        Value::Record rules;
        for (std::size_t i = 0; i < rule_names.size(); ++i) {
            const RuleChecker::Tally& tally = checker_.tally(static_cast<Rule>(i));
            const Value::Record counts{
                {"checks", {tally.checked}}, {"breaches", {tally.breaches}}, {"unknown", {tally.unknown}}};
            rules.push_back({std::string(rule_names.at(i)), {counts}});
        }
        terminal_.print(detail::to_json({Value::Record{{"type", {std::string("summary")}},
                                                       {"file", {reader_.name()}},
                                                       {"bunches", {bunches_}},
                                                       {"breaches", {breaches_}},
                                                       {"rules", {std::move(rules)}}}}));
    }

    const CheckOptions& options_;
    Terminal& terminal_;
    TraceReader reader_;
    GuidNames names_;
    RuleChecker checker_;
    std::uint64_t bunches_ = 0;
    std::uint64_t breaches_ = 0;
};

ExitCode check_files(const CheckOptions& options, Terminal& terminal) {
    ExitCode code = ExitCode::success;
    for (const std::string& file : options.files) code = std::max(code, FileCheck(file, options, terminal).run());
    return code;
}

}  // namespace

Command check_command() {
    Command command{"check", "Verify that a trace keeps the protocol's rules",
                    "Exits 0 if it does, 1 on a breach, and 2 if a file cannot be read."};
    CheckOptions& options = command.runs(check_files);
    command.arguments("FILE", "Traces from either side; - is standard input", options.files);
    command.option("--limit", "N", "List at most N breaches of each file (50; all with --json)", options.limit);
    command.flag("--json", "Print one JSON object a breach, and a summary", options.json);
    return command;
}

}  // namespace sheaf::trace
