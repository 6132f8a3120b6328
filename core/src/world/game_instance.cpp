#include "base/raise.hpp"
#include "save/save_session.hpp"
#include "world/engine_parts.hpp"
#include "world/survivors.hpp"

#include <sheaf/core/content/level_file.hpp>
#include <sheaf/core/detail/level_access.hpp>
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
    detail::check_level(engine(), level);
    destination_ = std::move(level);
}

Result<void> GameInstance::load_and_travel(std::string_view name_or_file) {
    if (!has_authority()) detail::raise<std::logic_error>("only the authority can travel");
    Result<LevelDescription> level = load_level(engine(), name_or_file);
    if (!level) return Error{level.error()};
    travel(std::move(*level));
    return {};
}

World& GameInstance::open_level(const LevelDescription& level) {
    detail::check_level(engine(), level);
    detail::Survivors survivors;
    close_world(EndPlayReason::travel, [&](World& world) {
        survivors.leave(world);
        if (detail::SaveSession* saves = engine().parts().saves) saves->on_world_closing(world);
    });
    detail::Lifecycle::free_pending_destroy(engine());
    return begin_world(level, survivors);
}

World& GameInstance::begin_world(const LevelDescription& level, detail::Survivors& survivors) {
    using detail::LevelAccess;
    using detail::Lifecycle;
    const detail::EngineParts& parts = engine().parts();
    const detail::Restorer::Window window(parts.restorer);
    const detail::OriginScope opening(engine(), detail::Origin::opening);
    auto& world = static_cast<World&>(Lifecycle::create(engine().class_of<World>(), *this, "World"));
    world_ = world;
    has_first_view_ = false;
    // Construct the error in advance, since there may be no memory for it later.
    const std::runtime_error no_memory((level.file.empty() ? level.name : level.file) +
                                       ": there is not enough memory to build the level");
    try {
        LevelAccess::build_main(world, level);
        if (parts.saves != nullptr) parts.saves->on_world_built(world);
        const bool is_restored = parts.restorer != nullptr && parts.restorer->expects_world();
        is_restored ? parts.restorer->restore_world(world) : LevelAccess::replicate(world.level());
        survivors.arrive(world);
        // No init may find a placed actor that was destroyed before the save.
        if (is_restored) Lifecycle::free_pending_destroy(engine());
        Lifecycle::start(world);
        Lifecycle::start(world.level());
        for (Level* each : world.levels()) {
            if (each->is_added()) LevelAccess::start_added(*each);
        }
    } catch (const std::bad_alloc&) {
        throw std::runtime_error(no_memory);
    }
    survivors.announce();
    detail::run_callback(world, "a handler of its opening", [&] { world_opened.emit(world); });
    for (Connection* connection : connections()) {
        if (connection->is_local() && !connection->is_in_world()) detail::GameAccess::enter_world(*this, *connection);
    }
    if (has_authority() && !awaits_local_login_) complete_first_view();
    return world;
}

void GameInstance::close_world(EndPlayReason reason, detail::FunctionRef<void(World&)> before_end) {
    World* world = world_.get();
    if (world == nullptr) return;
    detail::run_callback(*world, "a handler of its closing", [&] { world_closing.emit(*world); });
    before_end(*world);
    detail::Lifecycle::mark_pending_destroy(*world, reason);
    detail::Lifecycle::stop(*world, reason);
    // The players stay in the world that a reload makes again.
    if (engine().is_reloading()) return;
    for (Connection* connection : connections()) detail::GameAccess::leave_world(*connection);
}

void GameInstance::complete_first_view() {
    if (!std::exchange(has_first_view_, true))
        detail::run_callback(*this, "a handler of the first view", [&] { first_view_complete.emit(); });
}

void GameInstance::sheaf_life_ends(EndPlayReason reason) {
    close_world(reason, [](World& /*world*/) {});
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

LocalPlayer& GameInstance::create_local_player(std::string_view player_name, bool is_bot,
                                               std::optional<std::uint32_t> login_number) {
    return create_subobject<LocalPlayer>([&](LocalPlayer& player) {
        player.player_name_ = player_name;
        player.bot_ = is_bot;
        player.login_number_ = login_number;
    });
}

LocalPlayer& GameInstance::add_local_player(std::string_view player_name, bool is_bot) {
    return create_local_player(player_name, is_bot, std::nullopt);
}

LocalPlayer& GameInstance::log_in_local_player(LocalLogin login) {
    if (engine().net_mode() == NetMode::dedicated_server)
        detail::raise<std::logic_error>("{} cannot log in here: a dedicated server has no players of its own",
                                        login.player_name);
    // The place is taken first, since the init of the player's subsystems may log in another.
    const std::size_t place = new_logins_.size();
    new_logins_.emplace_back(nullptr, login);
    LocalPlayer& player = create_local_player(login.player_name, login.is_bot, ++last_login_number_);
    new_logins_.at(place).first = player;
    return player;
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
