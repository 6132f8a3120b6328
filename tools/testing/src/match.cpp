#include "match_parts.hpp"
#include "tunable_links.hpp"

#include <sheaf/core/detail/test_hooks.hpp>
#include <sheaf/host/host_loop.hpp>
#include <sheaf/readers/dump_reader.hpp>

#include <exception>
#include <stdexcept>

namespace sheaf::testing {

Match::Match(MatchOptions options) : parts_(new detail::MatchParts{std::move(options)}) {
    MatchOptions& chosen = parts_->options;
    if (chosen.level.empty() && !chosen.levels.empty()) chosen.level = chosen.levels.front().name;
    const auto log_answer = [this](std::string_view text) {
        parts_->records.log.push_back("answer: " + std::string(text));
    };
    ServerOptions server_options{.modules = chosen.modules,
                                 .content_dirs = chosen.content_dirs,
                                 .level = chosen.level,
                                 .levels = chosen.levels,
                                 .net_mode = chosen.net_mode,
                                 .bytes_per_second = chosen.bytes_per_second,
                                 .tick_rate = chosen.tick_rate,
                                 .seed = chosen.seed,
                                 .log_sink = parts_->records.log_sink(),
                                 .answer_sink = log_answer,
                                 .threads = chosen.threads,
                                 .settings = chosen.settings,
                                 .strict = chosen.strict,
                                 .login = chosen.login,
                                 .profile = chosen.profile,
                                 .save_file = chosen.save_file,
                                 .save_store = chosen.save_store,
                                 .autosave_interval = chosen.autosave_interval,
                                 .max_players_per_client = chosen.max_players_per_client,
                                 .secondary_players = chosen.secondary_players};
    if (chosen.configure_server) chosen.configure_server(server_options);
    chosen.tick_rate = server_options.tick_rate;
    chosen.net_mode = server_options.net_mode;

    const auto spec_of = [this](detail::PeerId peer) {
        return parts_->links.at(parts_->network.client_of(peer)).to_client;
    };
    parts_->server = std::make_unique<Server>(
        std::move(server_options),
        detail::HostWiring{.transport = detail::tune_links(parts_->network.listen(), spec_of, parts_->link_seed(0)),
                           .clock = parts_->clock(),
                           .trace = chosen.trace ? &parts_->records.trace : nullptr,
                           .first_packet = chosen.first_packet});
    detail::check_invariants_from_now(engine());
}

// NOLINTNEXTLINE(bugprone-exception-escape): it is how a test that has ended can still fail
Match::~Match() noexcept(false) {
    std::exception_ptr unheard;
    try {
        if (std::uncaught_exceptions() == 0) parts_->rethrow_reported();
    } catch (...) {
        unheard = std::current_exception();
    }
    // Done while `parts_` is still intact, since the sides send and log as they are destroyed.
    parts_->clients.clear();
    parts_->server.reset();
    if (unheard) std::rethrow_exception(unheard);
}

Server& Match::server() const {
    return *parts_->server;
}

const std::vector<std::string>& Match::trace() const {
    return parts_->records.trace.lines();
}

const std::vector<std::string>& Match::log() const {
    return parts_->records.log;
}

bool Match::has_logged(std::string_view text) const {
    return parts_->records.has_logged(text);
}

MatchClient& Match::join(std::string_view name, const JoinOptions& options) {
    MatchClient& joiner = begin_join(name, options);
    // Every wait in the handshake has a time-out.
    while (joiner.client().state() == ClientState::connecting) step();
    return joiner;
}

MatchClient& Match::begin_join(std::string_view name, const JoinOptions& options) {
    const MatchOptions& shared = parts_->options;
    if (shared.net_mode == NetMode::standalone) throw std::logic_error("nobody can join a standalone match");

    auto parts = std::make_unique<detail::MatchClientParts>();
    parts->match = parts_.get();
    parts->index = parts_->links.size();
    ClientOptions client_options{.modules = options.modules.value_or(shared.modules),
                                 .content_dirs = shared.content_dirs,
                                 .levels = shared.levels,
                                 .player_name = std::string(name),
                                 .is_bot = options.is_bot,
                                 .seed = shared.seed + parts->index + 1,
                                 .log_sink = parts->records.log_sink(),
                                 .settings = options.settings.value_or(shared.settings),
                                 .strict = shared.strict,
                                 .login = options.login,
                                 .secondary_players = options.secondary_players};
    if (!options.modules) {
        client_options.find_rebuilt_module = [this](std::string_view module) -> Result<ModuleDefinition> {
            for (const ModuleDefinition& each : engine().modules()) {
                if (each.name == module) return each;
            }
            return Error{"the server no longer has it"};
        };
    }
    if (options.configure_client) options.configure_client(client_options);

    const LinkSpec link = options.link.value_or(shared.link);
    parts_->links.push_back({link, link});
    const auto spec_of = [this, index = parts->index](detail::PeerId) { return parts_->links[index].to_server; };
    const auto reconnect = [this, spec_of, &own = *parts, tries = std::uint64_t{0}]() mutable {
        own.has_dead_link = own.is_cut;
        return detail::tune_links(parts_->network.reconnect(own.index), spec_of,
                                  parts_->link_seed(own.index + 1) + ++tries);
    };
    parts->client = std::make_unique<Client>(
        std::move(client_options),
        detail::HostWiring{
            .transport = detail::tune_links(parts_->network.connect(), spec_of, parts_->link_seed(parts->index + 1)),
            .clock = parts_->clock(),
            .trace = shared.trace ? &parts->records.trace : nullptr,
            .first_packet = shared.first_packet,
            .reconnect = reconnect});
    detail::check_invariants_from_now(parts->client->engine());
    return *parts_->clients.emplace_back(new MatchClient(std::move(parts)));
}

std::vector<MatchClient*> Match::clients() const {
    std::vector<MatchClient*> all;
    all.reserve(parts_->clients.size());
    for (const auto& each : parts_->clients) all.push_back(each.get());
    return all;
}

Result<void> Match::reload(const ModuleDefinition& rebuilt) {
    Result<void> reloaded = server().reload(rebuilt);
    for (ModuleDefinition& each : parts_->options.modules) {
        if (reloaded && each.name == rebuilt.name) each = rebuilt;
    }
    parts_->rethrow_reported();
    return reloaded;
}

void Match::step(std::size_t count) {
    for (; count > 0; --count) {
        ++parts_->steps;
        server().tick();
        for (MatchClient* each : clients()) each->client().tick();
        parts_->rethrow_reported();
    }
}

void Match::step_server(std::size_t count) {
    for (; count > 0; --count) {
        ++parts_->steps;
        server().tick();
        parts_->rethrow_reported();
    }
}

bool Match::step_until(const std::function<bool()>& condition, std::size_t max_steps) {
    for (; !condition(); --max_steps) {
        if (max_steps == 0) return false;
        step();
    }
    return true;
}

void Match::settle(std::size_t max_steps) {
    std::vector<MatchClient*> watched = clients();
    std::erase_if(watched, [](const MatchClient* each) { return each->is_lost(); });

    // Twice in a row, so that what a client sent in the first step has been taken in.
    std::size_t quiet_steps = 0;
    for (std::size_t steps = 0; quiet_steps < 2; ++steps) {
        if (steps == max_steps) {
            const auto late = std::ranges::find_if_not(watched, &MatchClient::is_settled);
            throw std::runtime_error((late != watched.end() ? (*late)->name() : "the server") +
                                     " has not settled after " + std::to_string(max_steps) +
                                     " steps; if the game never stops writing, use settle_paused");
        }
        step();
        const auto lost = std::ranges::find_if(watched, &MatchClient::is_lost);
        if (lost != watched.end()) throw std::runtime_error((*lost)->name() + " was lost: " + (*lost)->reason());
        const bool is_over = server().state() >= ServerState::closing;
        const bool is_quiet =
            (is_over || server().is_settled()) && std::ranges::all_of(parts_->clients, &MatchClient::is_settled);
        quiet_steps = is_quiet ? quiet_steps + 1 : 0;
    }
}

void Match::settle_paused(std::size_t max_steps) {
    const auto set_paused = [&](bool paused) {
        server().set_paused(paused);
        for (MatchClient* each : clients()) each->client().set_paused(paused);
    };
    set_paused(true);
    try {
        settle(max_steps);
    } catch (...) {
        set_paused(false);
        throw;
    }
    set_paused(false);
}

std::vector<std::string> Match::differences() const {
    const std::string server_dump = server().dump_state();
    std::vector<std::string> all;
    for (const MatchClient* each : clients()) {
        if (each->is_lost()) all.push_back(each->name() + " was lost: " + each->reason());
        const auto& end = each->client().disconnection();
        if (!each->is_connected() && !(end && end->cause == DisconnectCause::match_ended)) continue;
        for (const std::string& line : detail::compare_dumps(server_dump, each->client().dump_state(), each->name())) {
            all.push_back(each->name() + ": " + line);
        }
    }
    return all;
}

}  // namespace sheaf::testing
