#include "save/save.hpp"

#include <sheaf/core/detail/saves.hpp>
#include <sheaf/observers/json.hpp>
#include <sheaf/server/detail/save_file.hpp>

#include <fmt/format.h>

#include <map>

namespace sheaf::trace {
namespace {

struct SaveOptions {
    std::string file;
    std::string section;
};

/// Lists each record after its outer, indented by its depth. The JSON itself stays flat, so that it is easy to query.
class SectionPrinter {
public:
    explicit SectionPrinter(const std::vector<SaveRecord>& records) : left_(records.size()) {
        for (const SaveRecord& record : records) {
            const Result<Value> described = detail::describe_record({record.id, record.data});
            if (!described && error_.empty()) error_ = described.error();
            const Value value =
                described ? *described : Value{Value::Record{{"id", {record.id}}, {"error", {described.error()}}}};
            const Value* outer = value.find("outer");
            inners_[outer != nullptr ? *outer->as<std::uint64_t>() : 0].push_back({record.id, detail::to_json(value)});
        }
    }

    /// The first record that could not be read, or nothing.
    [[nodiscard]] const std::string& error() const { return error_; }

    void print(Terminal& terminal) {
        // The roots have the outer zero, and so come first. After them come records whose outer is missing.
        while (!inners_.empty()) print_inners(inners_.begin()->first, 0, terminal);
    }

private:
    struct Line {
        std::uint64_t id = 0;
        std::string json;
    };

    void print_inners(std::uint64_t outer, std::size_t depth, Terminal& terminal) {
        constexpr std::size_t max_depth = 64;
        const auto found = inners_.extract(outer);
        if (!found) return;
        for (const Line& line : found.mapped()) {
            terminal.print(std::string(6 + 2 * depth, ' ') + line.json + (--left_ > 0 ? "," : ""));
            if (depth < max_depth) print_inners(line.id, depth + 1, terminal);
        }
    }

    std::map<std::uint64_t, std::vector<Line>> inners_;  ///< By outer.
    std::size_t left_;
    std::string error_;
};

ExitCode print_save(const SaveOptions& options, Terminal& terminal) {
    Result<std::vector<SaveRecord>> records = detail::read_save_file(options.file);
    if (!records) {
        terminal.complain(records.error());
        return ExitCode::bad_input;
    }
    std::map<std::string, std::vector<SaveRecord>> sections;
    for (SaveRecord& record : *records) {
        if (options.section.empty() || record.section == options.section)
            sections[record.section].push_back(std::move(record));
    }
    if (sections.empty() && !options.section.empty()) {
        terminal.complain(fmt::format("{}: it has no section {}", options.file, options.section));
        return ExitCode::bad_input;
    }

    std::string error;
    std::size_t left = sections.size();
    terminal.print("{");
    terminal.print(R"(  "sections": {)");
    for (const auto& [name, members] : sections) {
        terminal.print(fmt::format(R"(    "{}": [)", detail::json_escaped(name)));
        SectionPrinter printer(members);
        printer.print(terminal);
        if (error.empty()) error = printer.error();
        terminal.print(--left > 0 ? "    ]," : "    ]");
    }
    terminal.print("  }");
    terminal.print("}");
    if (error.empty()) return ExitCode::success;
    terminal.complain(fmt::format("{}: {}", options.file, error));
    return ExitCode::bad_input;
}

}  // namespace

Command save_command() {
    Command command{"save", "Print a save as JSON, also while its server runs",
                    "Example: sheaf-trace save world.save --section name/ada\n"
                    "Exits 0 if the whole save is sound, and 2 if it is damaged or cannot be read."};
    SaveOptions& options = command.runs(print_save);
    command.argument("SAVE", "From sheaf-server --save", options.file);
    command.option("--section", "NAME", "Only game, world/LEVEL, name/PLAYER or identity/ID", options.section);
    return command;
}

}  // namespace sheaf::trace
