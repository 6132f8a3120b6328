#include "save/server_saves.hpp"

#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/world/game_instance.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace sheaf::detail {

std::shared_ptr<SaveStore> open_store(const ServerOptions& options) {
    if (options.save_file.empty()) return options.save_store;
    Result<std::shared_ptr<SaveStore>> store = open_save_file(options.save_file);
    if (!store) throw std::invalid_argument(store.error());
    return *std::move(store);
}

ServerSaves::ServerSaves(std::shared_ptr<SaveStore> store, Engine& engine, const ServerOptions& options)
    : engine_(engine), name_(store->name()), thread_(std::move(store)) {
    if (options.autosave_interval > Seconds(0))
        ticks_per_autosave_ = std::max(1.0, std::round(options.autosave_interval.count() * options.tick_rate));
    Result<std::unique_ptr<Saves>> saves =
        start_with_saves(engine, [this](const std::string& section) { return thread_.read(section); });
    if (!saves) refuse(saves.error());
    saves_ = std::move(*saves);
}

void ServerSaves::refuse(const std::string& cause) const {
    throw std::invalid_argument(printable(fmt::format("cannot load the save {}: {}", name_, cause)));
}

LevelDescription ServerSaves::first_level(const LevelDescription& given) {
    Result<LevelDescription> level = saves_->first_level(given);
    if (!level) refuse(level.error());
    if (level->name != given.name) {
        engine_.log().info(printable(
            fmt::format("the save {} resumes in the level {}, and not in {}", name_, level->name, given.name)));
    }
    return *std::move(level);
}

void ServerSaves::expect_player(std::string_view identity, std::string_view player_name) {
    thread_.prefetch(section_of_player(identity, player_name));
}

void ServerSaves::on_tick() {
    ++ticks_since_save_;
    if (ticks_per_autosave_ > 0 && static_cast<double>(ticks_since_save_) >= ticks_per_autosave_)
        static_cast<void>(begin_save());
    report(thread_.status().last_write);
}

Result<void> ServerSaves::begin_save() {
    try {
        require_safe_point(engine_, "save");
    } catch (const std::logic_error& error) {
        return Error{error.what()};
    }
    if (engine_.failure()) return cannot_write("the game has failed");
    const World* world = engine_.game()->current_world();
    if (world == nullptr || !NetView(*world).has_started()) return cannot_write("the world is only half open");
    ticks_since_save_ = 0;
    thread_.write(saves_->take_changes());
    return {};
}

Result<void> ServerSaves::save() {
    if (Result<void> begun = begin_save(); !begun) return begun;
    const Result<void> written = thread_.wait_for_writes();
    report(written);
    return written ? written : cannot_write(written.error());
}

Result<void> ServerSaves::save_at_end() {
    if (Result<void> begun = begin_save(); !begun) return begun;
    const Result<void> written = thread_.wait_for_writes();
    return written ? written : cannot_write(written.error());
}

void ServerSaves::abandon() {
    if (!thread_.wait_for_writes()) thread_.write({});
    report(thread_.wait_for_writes());
    engine_.log().warn(printable(fmt::format("the match has failed, so the save {} keeps its last state", name_)));
}

Error ServerSaves::cannot_write(const std::string& cause) const {
    return {printable(fmt::format("cannot write the save {}: {}", name_, cause))};
}

void ServerSaves::report(const Result<void>& written) {
    if (static_cast<bool>(written) == static_cast<bool>(reported_) && written.error() == reported_.error()) return;
    reported_ = written;
    if (written)
        engine_.log().info(printable(fmt::format("the save {} is up to date again", name_)));
    else
        engine_.log().warn(cannot_write(written.error()).message +
                           "; it keeps its last state, and the next save tries again");
}

}  // namespace sheaf::detail
