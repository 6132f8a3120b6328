#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/content/level_file.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/world/game_instance.hpp>

#include <new>
#include <set>
#include <stdexcept>

namespace sheaf {

void GameInstance::travel(LevelDescription level) {
    if (!has_authority()) detail::raise<std::logic_error>("only the authority can travel");
    check_level(level);
    destination_ = std::move(level);
}

Result<void> GameInstance::load_and_travel(std::string_view name_or_file) {
    if (!has_authority()) detail::raise<std::logic_error>("only the authority can travel");
    Result<LevelDescription> level = load_level(engine(), name_or_file);
    if (!level) return Error{level.error()};
    travel(std::move(*level));
    return {};
}

void GameInstance::check_level(const LevelDescription& level) const {
    const auto check_name = [&](std::string_view name) {
        if (name.empty() || name.size() > max_name_bytes || name.find('/') != std::string_view::npos) {
            detail::raise("level {}: \"{}\" cannot be a name, which has 1 to {} bytes and no slash", level.name, name,
                          max_name_bytes);
        }
    };
    check_name(level.name);
    check_name(level.package);
    if (const Class* twin = engine().find_class(level.name); twin != nullptr && twin->outer()->name() == level.package)
        detail::raise("level {}: a class of {} has that name, and so the same path", level.name, level.package);
    std::set<std::string_view> names;
    for (const LevelDescription::Placement& placement : level.actors) {
        check_name(placement.name);
        if (!names.insert(placement.name).second) {
            detail::raise("level {}: two actors are named {}", level.name, placement.name);
        }
        const Class* type = engine().find_class(placement.class_name);
        if (type == nullptr || type->is_abstract() || !type->derives_from<Actor>()) {
            detail::raise("level {}: {}, the class of {}, is not a concrete actor class of a loaded module", level.name,
                          placement.class_name, placement.name);
        }
    }
}

World& GameInstance::open_level(const LevelDescription& level) {
    using detail::Lifecycle;
    check_level(level);
    close_world(EndPlayReason::travel);
    Lifecycle::free_pending_destroy(engine());

    auto& world = static_cast<World&>(Lifecycle::create(engine().class_of<World>(), *this, "World"));
    world_ = world;
    has_first_view_ = false;
    // Construct the error in advance, since there may be no memory for it later.
    const std::runtime_error no_memory((level.file.empty() ? level.name : level.file) +
                                       ": there is not enough memory to build the level");
    try {
        detail::GameAccess::populate(world, level);
        Lifecycle::start(world);
        Lifecycle::start(world.level());
    } catch (const std::bad_alloc&) {
        throw std::runtime_error(no_memory);
    }
    detail::run_callback(world, "a handler of its opening", [&] { world_opened.emit(world); });
    for (Connection* connection : connections()) {
        if (connection->is_local()) detail::GameAccess::enter_world(*this, *connection);
    }
    if (has_authority() && !awaits_local_login_) complete_first_view();
    return world;
}

void GameInstance::close_world(EndPlayReason reason) {
    World* world = world_.get();
    if (world == nullptr) return;
    detail::run_callback(*world, "a handler of its closing", [&] { world_closing.emit(*world); });
    detail::Lifecycle::mark_pending_destroy(*world, reason);
    detail::Lifecycle::stop(*world, reason);
    for (Connection* connection : connections()) detail::GameAccess::leave_world(*connection);
}

void GameInstance::complete_first_view() {
    if (!std::exchange(has_first_view_, true))
        detail::run_callback(*this, "a handler of the first view", [&] { first_view_complete.emit(); });
}

void GameInstance::sheaf_life_ends(EndPlayReason reason) {
    close_world(reason);
    // Stop local players before the game's subsystems, which they may depend on.
    for (LocalPlayer* player : local_players()) detail::Lifecycle::stop(*player, reason);
}

std::vector<Connection*> GameInstance::connections() const {
    return inners<Connection>();
}

Connection* GameInstance::find_connection(std::string_view player_name) const {
    for (Connection* connection : connections()) {
        if (connection->player_name() == player_name) return connection;
    }
    return nullptr;
}

LocalPlayer& GameInstance::add_local_player(std::string_view player_name, bool is_bot) {
    return create_subobject<LocalPlayer>([&](LocalPlayer& player) {
        player.player_name_ = player_name;
        player.bot_ = is_bot;
    });
}

void GameInstance::remove_local_player(LocalPlayer& player) {
    if (player.outer() != this) detail::raise("{} does not play in this game", player.player_name());
    player.destroy();
    detail::Lifecycle::stop(player, EndPlayReason::destroyed);
}

std::vector<LocalPlayer*> GameInstance::local_players() const {
    return inners<LocalPlayer>();
}

}  // namespace sheaf
