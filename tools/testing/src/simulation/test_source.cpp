#include "simulation/test_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

namespace sheaf::detail::simulation {
namespace {

std::string cpp_literal(std::string_view text) {
    const auto is_printable = [](char c) { return c >= ' ' && c <= '~'; };
    const bool has_escapes = text.find_first_of("\"\\") != std::string_view::npos;
    if (has_escapes && std::ranges::all_of(text, is_printable)) {
        std::string delimiter;
        while (text.find(")" + delimiter + "\"") != std::string_view::npos) delimiter += '-';
        return fmt::format("R\"{0}({1}){0}\"", delimiter, text);
    }
    std::string literal = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\') literal += '\\';
        // Unlike a hexadecimal escape, an octal one cannot swallow the next character.
        literal += is_printable(c) ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    }
    return literal + '"';
}

/// The test may be run from any folder.
std::string absolute_path(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::absolute(path, ignored).lexically_normal().string();
}

std::string option_lines(const testing::SimulationOptions& options, const testing::SimulationFailure& failure) {
    std::string lines;
    const auto add = [&](const std::string& statement) { lines += "    options." + statement + ";\n"; };
    const auto add_all = [&](std::string_view member, const std::vector<std::string>& values) {
        for (const std::string& each : values) add(fmt::format("{}.emplace_back({})", member, cpp_literal(each)));
    };
    const auto add_pairs = [&](std::string_view member, const KeyValues& pairs) {
        for (const auto& [key, value] : pairs)
            add(fmt::format("{}[{}] = {}", member, cpp_literal(key), cpp_literal(value)));
    };
    const testing::SimulationOptions usual;

    for (const ModuleDefinition& module : options.modules) {
        add(module.source.empty() ? fmt::format("modules.push_back({}_module())", module.name)
                                  : fmt::format("modules.push_back(sheaf::load_module_file({}).value())",
                                                cpp_literal(absolute_path(module.source))));
    }
    for (const std::string& folder : options.content_dirs) add_all("content_dirs", {absolute_path(folder)});
    const bool is_level_file = options.level.ends_with(".toml") || options.level.find('/') != std::string::npos;
    if (!options.level.empty())
        add("level = " + cpp_literal(is_level_file ? absolute_path(options.level) : options.level));
    if (!options.levels.empty()) lines += "    // Set `options.levels` here, to the levels that were made in code.\n";
    add_pairs("settings", options.settings);
    add_pairs("login", options.login);
    add_all("features", options.features);
    add_all("secrets", options.secrets);
    add_all("may_grow", options.may_grow);
    if (options.strict) add("strict = true");
    if (options.tick_rate != usual.tick_rate) add(fmt::format("tick_rate = {}", options.tick_rate));
    if (options.net_mode != usual.net_mode) add("net_mode = sheaf::NetMode::listen_server");
    if (options.growth_limit != usual.growth_limit) add(fmt::format("growth_limit = {}", options.growth_limit));
    add(fmt::format("first_seed = {}", failure.seed));
    if (failure.kind == testing::SimulationFailure::Kind::hang) {
        add(fmt::format("hang_limit = sheaf::Seconds({})", options.hang_limit.count()));
        lines += "    // For a debugger, set `options.isolated = false`. The test then hangs itself.\n";
    } else {
        lines += "    options.isolated = false;  // The match runs in this process, where a debugger sees it.\n";
    }
    return lines;
}

}  // namespace

std::string test_source(const testing::SimulationOptions& options, const testing::SimulationFailure& failure) {
    std::string declarations;
    for (const ModuleDefinition& module : options.modules) {
        if (module.source.empty()) declarations += fmt::format("SHEAF_DECLARE_MODULE({});\n\n", module.name);
    }
    std::string steps;
    for (const std::string& step : failure.steps) steps += "        " + cpp_literal(step) + ",\n";
    // The full stop keeps a backslash at the message's end from continuing the comment.
    return fmt::format(R"(// Seed {} found this: {}.
// Link this file with sheaf::testing{}. It fails until that is fixed.

#include <sheaf/core/content/module_file.hpp>
#include <sheaf/testing/simulation.hpp>

#include <iostream>

{}int main() {{
    sheaf::testing::SimulationOptions options;
{}
    const std::vector<std::string> steps{{
{}    }};
    const sheaf::testing::SimulationResult result = sheaf::testing::replay(options, steps);
    std::cerr << result.report;
    return result.passed() ? 0 : 1;
}}
)",
                       failure.seed, failure.message, declarations.empty() ? "" : " and the game", declarations,
                       option_lines(options, failure), steps);
}

std::string test_project(const testing::SimulationOptions& options) {
    if (std::ranges::any_of(options.modules, [](const ModuleDefinition& each) { return each.source.empty(); }))
        return {};
    return R"(cmake_minimum_required(VERSION 3.25)
project(replay LANGUAGES CXX)

find_package(sheaf REQUIRED)
add_executable(replay_test replay_test.cpp)
target_link_libraries(replay_test PRIVATE sheaf::testing)

enable_testing()
add_test(NAME replay COMMAND replay_test)
)";
}

}  // namespace sheaf::detail::simulation
