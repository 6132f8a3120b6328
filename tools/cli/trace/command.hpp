#pragma once

#include "read/filter.hpp"
#include "terminal.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace sheaf::trace {

/// Takes one value from the command line, and returns what is wrong with it, or nothing.
using TakeValue = std::function<std::string(const std::string&)>;

struct Parameter {
    enum class Kind : std::uint8_t { argument, arguments, flag, option, required_option, list };

    Kind kind = Kind::option;
    std::string name;
    std::string value_name;
    std::string help;
    TakeValue take;
};

/// A subcommand: its command line and what it runs. Only `main.cpp` needs the parser, which is slow to compile.
struct Command {
    std::string name;
    std::string help;
    std::string footer{};
    std::vector<Parameter> parameters{};
    std::function<ExitCode(Terminal&)> run{};

    /// Returns the options for the parameters to fill. They live as long as the command.
    template <class Options>
    Options& runs(ExitCode (*function)(const Options&, Terminal&)) {
        const auto options = std::make_shared<Options>();
        run = [options, function](Terminal& terminal) { return function(*options, terminal); };
        return *options;
    }

    /// Required, and known by its position.
    void argument(std::string label, std::string text, std::string& value);
    void arguments(std::string label, std::string text, std::vector<std::string>& values);
    void flag(std::string label, std::string text, bool& value);
    /// `label` may give two spellings, as in `-o,--output`.
    void option(std::string label, std::string value_name, std::string text, std::string& value);
    /// A whole number from 1 up.
    void option(std::string label, std::string value_name, std::string text, std::uint64_t& value);
    /// `--ticks`.
    void ticks_option(TickRange& ticks);
    /// `--conn`, `--guid` and `--class`. Each may be repeated, or given a list with commas.
    void connection_option(Filter& filter);
    void subject_options(Filter& filter);
    void add(Parameter parameter) { parameters.push_back(std::move(parameter)); }
};

/// In the order in which `--help` lists them.
std::vector<Command> all_commands();

}  // namespace sheaf::trace
