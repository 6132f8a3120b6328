// sheaf-check: reads level and feature files as a game would, and prints what it read.

#include <sheaf/core/content/module_file.hpp>
#include <sheaf/core/detail/bundled_module.hpp>
#include <sheaf/core/detail/file_check.hpp>
#include <sheaf/core/world/engine.hpp>

#include <CLI/CLI.hpp>

#include <filesystem>
#include <iostream>
#include <new>

namespace {

namespace fs = std::filesystem;

constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;

struct Arguments {
    std::vector<std::string> modules;
    std::vector<std::string> content_dirs;
    std::vector<std::string> files;
};

int complain(int exit_code, std::string_view cause) {
    std::cerr << "sheaf-check: " << sheaf::printable(cause) << '\n';
    return exit_code;
}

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
        if (!definition) return complain(exit_bad_input, definition.error());
        options.modules.push_back(std::move(*definition));
    }
    bool all_good = true;
    for (const std::string& file : arguments.files) {
        try {
            all_good = check(options, file) && all_good;
        } catch (const std::bad_alloc&) {
            return complain(exit_failure, file + ": there is not enough memory to check it");
        }
    }
    if (!std::cout) return complain(exit_failure, "cannot write to standard output");
    return all_good ? 0 : exit_bad_input;
}

}  // namespace

int main(int argc, char** argv) {
    Arguments arguments;
    CLI::App app("Validates level and feature files, and prints what it read.", "sheaf-check");
    app.allow_windows_style_options(false);
    app.set_version_flag("--version", "sheaf-check " + std::string(sheaf::version()));
    app.add_option("--module", arguments.modules, "A game module; repeatable. Default: the bundled arena")
        ->type_name("FILE")
        ->allow_extra_args(false);
    app.add_option("--content", arguments.content_dirs, "Where to find features that others depend on; repeatable")
        ->type_name("DIR")
        ->allow_extra_args(false)
        ->check(CLI::ExistingDirectory.description(""));
    app.add_option("files", arguments.files, "Level and feature files")->type_name("FILE")->required();

    try {
        app.parse(argc, argv);
        return check_all(arguments);
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        return complain(exit_bad_input, std::string(error.what()) + "; see --help");
    } catch (const std::invalid_argument& mistake_in_module) {
        return complain(exit_bad_input, mistake_in_module.what());
    } catch (const std::exception& error) {
        return complain(exit_failure, error.what());
    }
}
