// sheaf-check: reads level, feature and table files as a game would, and prints what it read.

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
    bool strict = false;
};

std::vector<std::string> bundled_modules() {
    std::error_code ignored;
    const std::string arena = sheaf::detail::bundled_module_file("arena");
    if (!fs::exists(arena, ignored)) return {};
    return {arena};
}

/// Each file gets an engine of its own, so that one feature's module cannot hide another file's mistake.
sheaf::detail::FileReport check(sheaf::EngineOptions options, const std::string& file) {
    // A feature's dependencies are most likely beside it, and the tables in the content folder above.
    std::error_code ignored;
    const fs::path folder = fs::absolute(file, ignored).lexically_normal().parent_path();
    options.content_dirs.push_back(folder.string());
    if (folder.filename() == "levels" || folder.filename() == "features" || folder.filename() == "tables")
        options.content_dirs.push_back(folder.parent_path().string());
    try {
        sheaf::Engine engine(std::move(options));
        return sheaf::detail::check_file(engine, file);
    } catch (const std::invalid_argument& error) {
        // The modules read their tables as they load, and this file may be one.
        return {.errors = {sheaf::printable(error.what())}};
    } catch (const std::bad_alloc&) {
        throw std::runtime_error(file + ": there is not enough memory to check it");
    }
}

int check_all(const Arguments& arguments) {
    sheaf::EngineOptions options{.content_dirs = arguments.content_dirs,
                                 .is_editor = true,
                                 .log_name = "sheaf-check",
                                 .strict = arguments.strict};
    for (const std::string& file : arguments.modules.empty() ? bundled_modules() : arguments.modules) {
        sheaf::Result<sheaf::ModuleDefinition> definition = sheaf::load_module_file(file);
        if (!definition) throw std::invalid_argument(definition.error());
        options.modules.push_back(std::move(*definition));
    }
    if (arguments.modules.empty() && !options.modules.empty()) {
        if (arguments.strict) throw std::invalid_argument(sheaf::program::default_module_warning());
        std::cerr << "warning: " << sheaf::printable(sheaf::program::default_module_warning()) << '\n';
    }

    bool all_good = true;
    for (const std::string& file : arguments.files) {
        const sheaf::detail::FileReport report = check(options, file);
        if (!report.summary.empty()) std::cout << sheaf::printable(file) << ": " << report.summary << std::flush;
        for (const std::string& warning : report.warnings) std::cerr << "warning: " << warning << '\n';
        for (const std::string& error : report.errors) std::cerr << error << '\n';
        all_good = all_good && report.errors.empty();
    }
    if (!std::cout) throw std::runtime_error("cannot write to standard output");
    return all_good ? sheaf::program::exit_success : sheaf::program::exit_bad_input;
}

}  // namespace

int main(int argc, char** argv) {
    Arguments arguments;
    sheaf::program::CommandLine line("sheaf-check",
                                     "Validates level, feature and table files, and prints what it read.");
    line.add_version_flag();
    line.add_repeatable(
        "--module", "FILE", [&](const std::string& file) { arguments.modules.push_back(file); },
        "A game module; repeatable. Default: the bundled arena, with a warning");
    line.add_content_flag(arguments.content_dirs);
    line.add_flag("--strict", arguments.strict, "Make each warning about a gameplay mistake an error");
    line.add_arguments("files", "FILE", arguments.files, "Level, feature and table files");
    return line.run(argc, argv, [&] { return check_all(arguments); });
}
