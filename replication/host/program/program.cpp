#include <sheaf/core/base/log.hpp>
#include <sheaf/core/base/version.hpp>
#include <sheaf/core/content/module_file.hpp>
#include <sheaf/core/detail/bundled_module.hpp>
#include <sheaf/host/program.hpp>
#include <sheaf/net/detail/secrets.hpp>
#include <sheaf/os/os.hpp>

#include <CLI/CLI.hpp>

#include <charconv>

namespace sheaf::program {

void reject_value(const std::string& flag, std::string_view text, const std::string& problem) {
    throw std::invalid_argument(flag + ": \"" + std::string(text) + "\" " + problem);
}

std::uint64_t parse_whole_number(const std::string& flag, std::string_view text, std::uint64_t min, std::uint64_t max) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc() && end == text.data() + text.size() && number >= min && number <= max) return number;
    reject_value(flag, text, "is not a whole number from " + std::to_string(min) + " to " + std::to_string(max));
}

PublicKey parse_public_key(const std::string& flag, const std::string& text) {
    if (const std::optional<PublicKey> key = PublicKey::parse(text)) return *key;
    // The text is not quoted, since it may be a secret that was passed by mistake.
    throw CLI::ValidationError(flag,
                               "that is not a public key; one has 64 hexadecimal digits, as sheaf-token prints it");
}

bool is_bind_address(const std::string& text) {
    return text == "localhost" || CLI::ValidIPV4(text).empty();
}

std::string default_module_warning() {
    return "no --module was given, so the game is the bundled arena; name your game with --module FILE, or the arena "
           "with --module " +
           detail::bundled_module_file("arena");
}

void start_with_modules(std::vector<std::string> files, bool strict,
                        detail::FunctionRef<void(std::vector<ModuleDefinition>)> start) {
    const bool is_default = files.empty();
    if (is_default && !detail::can_load_module_files()) {
        std::vector<ModuleDefinition> linked = linked_modules();
        if (linked.empty())
            throw std::invalid_argument("this static program has no game; link one in with sheaf_add_programs");
        return start(std::move(linked));
    }
    if (is_default) files.push_back(detail::bundled_module_file("arena"));
    std::vector<ModuleDefinition> modules;
    for (const std::string& file : files) {
        const Result<ModuleDefinition> module = load_module_file(file);
        if (!module) throw std::invalid_argument(module.error() + (is_default ? "; name a game with --module" : ""));
        modules.push_back(*module);
    }
    if (!is_default) return start(std::move(modules));

    if (strict) throw std::invalid_argument(default_module_warning());
    try {
        start(std::move(modules));
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(error.what() + (" (" + default_module_warning() + ")"));
    }
    std::cerr << "warning: " + printable(default_module_warning()) + "\n";
}

CommandLine::CommandLine(Text program, Text description) : app_(std::make_unique<CLI::App>(description, program)) {
    // Otherwise a path that starts with a slash would be taken for a flag on Windows.
    app_->allow_windows_style_options(false);
}
CommandLine::~CommandLine() = default;

void CommandLine::add_version_flag() {
    app_->set_version_flag("--version", app_->get_name() + " " + std::string(version()));
}

void CommandLine::add_flag(Text flag, bool& target, Text help) {
    app_->add_flag(flag, target, help);
}

void CommandLine::add_option(Text flag, Text value_name, const std::function<void(Text)>& read, Text help) {
    app_->add_option_function<std::string>(flag, read, help)->type_name(value_name);
}

void CommandLine::add_text(Text flag, Text value_name, std::string& target, Text help) {
    add_option(flag, value_name, [&target](Text text) { target = text; }, help);
}

void CommandLine::add_real(Text flag, Text value_name, const std::function<void(double)>& read, Text help) {
    app_->add_option_function<double>(flag, read, help)->type_name(value_name);
}

void CommandLine::add_repeatable(Text flag, Text value_name, const std::function<void(Text)>& read, Text help) {
    const auto read_all = [read](const std::vector<std::string>& texts) { std::ranges::for_each(texts, read); };
    app_->add_option_function<std::vector<std::string>>(flag, read_all, help)
        ->allow_extra_args(false)
        ->type_name(value_name);
}

void CommandLine::add_key_values(Text flag, KeyValues& target, Text help) {
    const auto read = [&target, flag](Text text) {
        const std::size_t equals = text.find('=');
        if (equals == std::string::npos || equals == 0) reject_value(flag, text, "is not KEY=VALUE");
        target[text.substr(0, equals)] = text.substr(equals + 1);
    };
    add_repeatable(flag, "KEY=VALUE", read, help);
}

void CommandLine::add_arguments(Text name, Text value_name, std::vector<std::string>& target, Text help) {
    app_->add_option(name, target, help)->type_name(value_name)->required();
}

void CommandLine::needs(Text flag, Text other) {
    app_->get_option(flag)->needs(other);
}

void CommandLine::excludes(Text flag, std::initializer_list<const char*> others) {
    for (const char* other : others) app_->get_option(flag)->excludes(other);
}

void CommandLine::add_content_flag(std::vector<std::string>& content_dirs) {
    const auto add = [&content_dirs](Text folder) { content_dirs.push_back(folder); };
    add_repeatable("--content", "DIR", add, "A folder with levels, features and tables; repeatable");
    app_->get_option("--content")->check(CLI::ExistingDirectory.description(""));
}

void CommandLine::add_link_flag(LinkSpec& conditions) {
    const auto read = [&conditions](Text text) {
        std::string error;
        const std::optional<LinkSpec> spec = parse_link_spec(text, error);
        if (!spec) throw CLI::ValidationError("--link", error);
        conditions = *spec;
    };
    add_option("--link", "SPEC", read,
               "Impair outgoing packets, as in loss=10%,delay=50ms,jitter=20ms,dup=2%,rate=30kB/s,queue=200ms");
}

void CommandLine::add_joining_flags(std::string& host, std::uint16_t& port, std::string& websocket_url,
                                    std::string& player_name) {
    const auto read_address = [&](Text text) {
        if (text.find("://") != std::string::npos) {
            websocket_url = text;
            return;
        }
        const std::size_t colon = text.find(':');
        if (colon == std::string::npos || colon == 0) reject_value("--connect", text, "is not HOST:PORT");
        host = text.substr(0, colon);
        port = parse_whole_number<std::uint16_t>("--connect", text.substr(colon + 1), 1);
    };
    add_option("--connect", "HOST:PORT", read_address,
               "The server, or ws://HOST:PORT for WebSocket (default: 127.0.0.1:7777)");
    add_text("--name", "NAME", player_name, "Unique in the match (default: player- and random digits)");
    app_->get_option("--name")->check([](Text name) { return name.empty() ? "a name cannot be empty" : ""; });
}

int CommandLine::run_main(int argc, char** argv, detail::FunctionRef<int(bool&)> body) {
    const auto report = [&](std::string_view cause, int exit_code) {
        std::cerr << app_->get_name() + ": " + printable(detail::without_secrets(std::string(cause))) + "\n";
        return exit_code;
    };
    bool has_started = false;
    try {
        os::prepare_program();
        app_->parse(argc, argv);
        return body(has_started);
    } catch (const CLI::Success& request) {
        return app_->exit(request);
    } catch (const CLI::ParseError& error) {
        return report(error.what(), exit_bad_input);
    } catch (const std::invalid_argument& error) {
        return report(error.what(), has_started ? exit_failure : exit_bad_input);
    } catch (const std::bad_alloc&) {
        return report("there is not enough memory", exit_failure);
    } catch (const std::exception& error) {
        return report(error.what(), exit_failure);
    } catch (...) {
        return report("gameplay threw something that is no std::exception", exit_failure);
    }
}

}  // namespace sheaf::program
