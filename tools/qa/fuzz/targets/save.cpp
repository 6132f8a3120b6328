// Saves, past the file and its checksums. Each piece is a record: its section, its id, and its data. The server loads
// them, logs a player in, travels and saves. What it has accepted and saved must load again.

#include "pieces.hpp"
#include "target.hpp"

#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/saves.hpp>
#include <sheaf/observers/json.hpp>

#include <castle/castle.hpp>

#include <array>

namespace sheaf::fuzz {
namespace {

constexpr std::array saved_sections{"game", "world/hall", "world/tower", "name/ada"};
/// In place of an id, it announces one of eight bytes.
constexpr std::uint8_t long_id_mark = 255;

SaveRecord record_from(std::string_view piece) {
    SaveRecord record{.section = saved_sections.at(take_byte(piece) % saved_sections.size())};
    record.id = take_byte(piece);
    for (int count = record.id == long_id_mark ? 8 : 0; count > 0; --count)
        record.id = (record.id << 8U) | take_byte(piece);
    record.data = piece;
    return record;
}

/// Bad values may make a callback throw, which a real server outlives.
void forgive_exceptions(Engine& engine) {
    try {
        detail::rethrow_reported(engine);
    } catch (const std::exception& error) {
        require_plain_text(printable(error.what()));
    }
}

/// Gives the reason if the save or a part of it is refused.
Result<void> play_from_save(const std::shared_ptr<SaveStore>& store) {
    testing::MatchOptions options = castle::options();
    options.save_store = store;
    options.net_mode = NetMode::listen_server;
    options.configure_server = [](ServerOptions& server) { server.player_name = "ada"; };
    std::optional<testing::Match> match;
    try {
        match.emplace(options);
    } catch (const std::exception& refusal) {
        const std::string reason = refusal.what();
        require(reason.starts_with("cannot load the save") || reason.ends_with("this player's saved state"), reason);
        require(printable(reason) == reason, reason);
        return Error{reason};
    }
    Server& server = match->server();
    server.tick();
    require_plain_text(server.tree());
    const Result<void> saved = server.save();
    for (const char* command : {"travel tower", "travel hall"}) {
        server.execute(command);
        server.tick();
    }
    forgive_exceptions(server.engine());
    for (const std::string& line : match->log()) require_plain_text(line);
    if (server.failure()) return Error{*server.failure()};
    require(static_cast<bool>(saved), saved.error());
    return {};
}

bool run_save(std::string_view input) {
    const std::shared_ptr<SaveStore> store = make_memory_save_store();
    for (const std::string_view piece : split(input)) {
        const SaveRecord record = record_from(piece);
        store->write({&record, 1}).value();
        if (const Result<Value> described = detail::describe_record({record.id, record.data}))
            require_plain_text(detail::to_json(*described));
    }
    if (!play_from_save(store)) return false;
    const Result<void> again = play_from_save(store);
    require(static_cast<bool>(again), "a server has written a save that it refuses: " + again.error());
    return true;
}

Inputs save_seeds() {
    testing::MatchOptions options = castle::options();
    options.save_store = make_memory_save_store();
    testing::Match match(options);
    Inputs seeds;
    const auto add_seed = [&] {
        match.server().save().value();
        std::vector<std::string> pieces;
        for (std::size_t section = 0; section < saved_sections.size(); ++section) {
            for (const SaveRecord& record : options.save_store->read(saved_sections.at(section)).value()) {
                require(record.id < long_id_mark, "a seed's id does not fit into a byte");
                pieces.push_back(as_byte(section) + as_byte(record.id) + record.data);
            }
        }
        seeds.push_back(join(pieces));
    };
    add_seed();
    castle::furnish(match);
    add_seed();
    return seeds;
}

}  // namespace

Target save_target() {
    return {"save", Syntax::bits, run_save, save_seeds};
}

}  // namespace sheaf::fuzz
