#include "game/match_session.hpp"

#include "ground.hpp"
#include "player/arena_controller.hpp"
#include "props/projectile.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace arena::play {
namespace {

/// A click holds the trigger for longer than a tick, or no step might see it.
constexpr sheaf::Seconds click_time = 0.1s;

}  // namespace

void MatchSession::obey(Command command) {
    sheaf::Smoothing& smoothing = engine().smoothing();
    if (command == Command::toggle_prediction) smoothing.set_predicting(!smoothing.is_predicting());
    if (command == Command::fire) click_left_ = click_time;
    if (command != Command::open_door || !pawn_) return;
    auto* controller = pawn_->controller<ArenaController>();
    Door* door = find_nearest<Door>(*world(), pawn_->location.predicted(), [](const Door& /*each*/) { return true; });
    if (controller != nullptr && door != nullptr) controller->call<&ArenaController::open_door>(door);
}

void MatchSession::advance(const Controls& controls, sheaf::Seconds delta) {
    if (pawn_) {
        const Vec2 aim = camera_.to_metres(controls.pointer) - Vec2(pawn_->location.smoothed());
        pawn_->set_input(Steering{controls.walk / std::max(1.0F, glm::length(controls.walk)), yaw_of(aim),
                                  controls.is_trigger_held || click_left_ > 0s});
    }
    click_left_ -= delta;
    client_.tick(delta);
    follow_pawn();
    move_tracers(delta);
    if (pawn_) camera_.target = Vec2(pawn_->location.smoothed());
}

void MatchSession::follow_pawn() {
    const auto* controller = world() != nullptr ? world()->find_actor<ArenaController>() : nullptr;
    ArenaPawn* pawn = controller != nullptr ? controller->pawn<ArenaPawn>() : nullptr;
    if (pawn_ == pawn) return;
    pawn_ = pawn;
    if (pawn == nullptr) return;
    firing_ = pawn->fired.subscribe(
        [this, pawn] { tracers_.push_back({Vec2(*pawn->location), Vec2(Projectile::flight_from(*pawn))}); });
}

void MatchSession::move_tracers(sheaf::Seconds delta) {
    const auto* player = pawn_ ? pawn_->player_state<ArenaPlayerState>() : nullptr;
    if (player == nullptr) return tracers_.clear();
    for (Tracer& tracer : tracers_) {
        tracer.position += tracer.velocity * static_cast<float>(delta.count());
        tracer.age += delta;
    }
    std::erase_if(tracers_, [&](const Tracer& tracer) {
        const auto is_hit = [&](const ArenaPawn* other) {
            return other->is_enemy_of(player->team) &&
                   glm::distance(Vec2(other->location.smoothed()), tracer.position) < Projectile::hit_radius;
        };
        return tracer.age > Projectile::flight_time || std::ranges::any_of(world()->actors<ArenaPawn>(), is_hit);
    });
}

void MatchSession::draw_world(Picture& picture, const sheaf::World& world) const {
    draw_scene(picture, camera_, world, engine().smoothing().is_predicting() ? pawn_.get() : nullptr);
    for (const Tracer& tracer : tracers_) draw_shot(picture, camera_, tracer.position, tracer.velocity);
    if (pawn_) draw_inventory(picture, *pawn_, free_width());
    if (world.game_instance()->is_reconnecting())
        draw_notice(picture, "Reconnecting", free_width());
    else if (!pawn_)
        draw_notice(picture, "Back in a moment", free_width());
}

std::vector<Row> MatchSession::figures() const {
    const sheaf::ConnectionStats link = client_.stats();
    const sheaf::Smoothing& smoothing = engine().smoothing();
    const auto milliseconds = [](sheaf::Seconds time) { return fmt::format("{:.0f} ms", time.count() * 1000); };
    return {{"round trip", milliseconds(link.round_trip)},
            {"loss", fmt::format("{:.1f}%", link.loss * 100)},
            {"received", fmt::format("{:.1f} kB/s", link.received_bytes_per_second / 1000)},
            {"sent", fmt::format("{:.1f} kB/s", link.sent_bytes_per_second / 1000)},
            {"view behind the server", milliseconds(engine().server_time() - smoothing.view_time())},
            {"steps corrected", fmt::format("{} of {}", smoothing.corrections(), smoothing.predicted_steps())},
            switch_row("prediction (P)", smoothing.is_predicting()),
            switch_row("interpolation (I)", smoothing.is_interpolating()),
            {"○ the newest update", "", colours::faint}};
}

std::string_view MatchSession::key_help() const {
    return "WASD move · mouse aim and fire · E open door · P prediction · I interpolation · Tab overlay · Esc quit";
}

}  // namespace arena::play
