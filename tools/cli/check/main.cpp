// sheaf-check: reads level and feature files as a game would, and prints what it read.

#include <sheaf/core/content/module_file.hpp>
#include <sheaf/core/detail/bundled_module.hpp>
#include <sheaf/core/detail/file_check.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/host/program.hpp>

#include <filesystem>
#include <iostream>
#include <new>

namespace {

namespace fs = std::filesystem;

struct Arguments {
    std::vector<std::string> modules;
    std::vector<std::string> content_dirs;
    std::vector<std::string> files;
};

std::vector<std::string> bundled_modules() {
    std::error_code ignored;
    const std::string arena = sheaf::detail::bundled_module_file("arena");
    if (!fs::exists(arena, ignored)) return {};
    return {arena};
}

/// Each file gets an engine of its own, so that one feature's module cannot hide another file's mistake.
bool check(sheaf::EngineOptions options, const std::string& file) {
    // A feature's dependencies are most likely beside it.
    std::error_code ignored;
    options.content_dirs.push_back(fs::absolute(file, ignored).parent_path().string());
    sheaf::Engine engine(std::move(options));

    const sheaf::detail::FileReport report = sheaf::detail::check_file(engine, file);
    if (!report.summary.empty()) std::cout << sheaf::printable(file) << ": " << report.summary << std::flush;
    for (const std::string& warning : report.warnings) std::cerr << "warning: " << warning << '\n';
    for (const std::string& error : report.errors) std::cerr << error << '\n';
    return report.errors.empty();
}

int check_all(const Arguments& arguments) {
    sheaf::EngineOptions options{.content_dirs = arguments.content_dirs, .is_editor = true, .log_name = "sheaf-check"};
    for (const std::string& file : arguments.modules.empty() ? bundled_modules() : arguments.modules) {
        sheaf::Result<sheaf::ModuleDefinition> definition = sheaf::load_module_file(file);
        if (!definition) throw std::invalid_argument(definition.error());
        options.modules.push_back(std::move(*definition));
    }
    bool all_good = true;
    for (const std::string& file : arguments.files) {
        try {
            all_good = check(options, file) && all_good;
        } catch (const std::bad_alloc&) {
            throw std::runtime_error(file + ": there is not enough memory to check it");
        }
    }
    if (!std::cout) throw std::runtime_error("cannot write to standard output");
    return all_good ? sheaf::program::exit_success : sheaf::program::exit_bad_input;
}

}  // namespace

int main(int argc, char** argv) {
    Arguments arguments;
    sheaf::program::CommandLine line("sheaf-check", "Validates level and feature files, and prints what it read.");
    line.add_version_flag();
    line.add_repeatable(
        "--module", "FILE", [&](const std::string& file) { arguments.modules.push_back(file); },
        "A game module; repeatable. Default: the bundled arena");
    line.add_content_flag(arguments.content_dirs);
    line.add_arguments("files", "FILE", arguments.files, "Level and feature files");
    return line.run(argc, argv, [&] { return check_all(arguments); });
}
