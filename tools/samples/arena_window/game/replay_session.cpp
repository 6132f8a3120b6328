#include "game/replay_session.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace arena::play {

void ReplaySession::obey(Command command) {
    const auto leap = static_cast<std::uint64_t>(5 * player_.tick_rate());
    const std::uint64_t tick = player_.current_tick();
    if (command == Command::toggle_pause) is_paused_ = !is_paused_;
    if (command == Command::seek_back) player_.seek(tick - std::min(tick, leap));
    if (command == Command::seek_ahead) player_.seek(tick + leap);
    if (command == Command::slower) player_.set_speed(std::max(player_.speed() / 2, 0.125));
    if (command == Command::faster) player_.set_speed(std::min(player_.speed() * 2, 8.0));
}

void ReplaySession::advance(const Controls& /*controls*/, sheaf::Seconds delta) {
    player_.tick(is_paused_ ? 0s : delta);
    if (world() == nullptr) return;
    // The camera drifts to the middle of all pawns.
    const std::vector<ArenaPawn*> pawns = world()->actors<ArenaPawn>();
    Vec2 middle(0);
    for (const ArenaPawn* pawn : pawns) middle += Vec2(pawn->location.smoothed()) / static_cast<float>(pawns.size());
    camera_.target += (middle - camera_.target) * std::min(1.0F, 2 * static_cast<float>(delta.count()));
}

void ReplaySession::draw_world(Picture& picture, const sheaf::World& world) const {
    draw_scene(picture, camera_, world, nullptr);
    const auto played = static_cast<float>(player_.current_tick() - player_.first_tick());
    const float share = played / std::max(1.0F, static_cast<float>(player_.last_tick() - player_.first_tick()));
    picture.emplace_back(Box{{0, picture_size.y - 34}, {free_width() * share, 4}, colours::gold});
    if (player_.is_at_end() || is_paused_) draw_notice(picture, is_paused_ ? "Paused" : "The end", free_width());
}

std::vector<Row> ReplaySession::figures() const {
    return {{"replay tick", fmt::format("{} of {}", player_.current_tick(), player_.last_tick())},
            {"speed", fmt::format("×{}", player_.speed())},
            switch_row("interpolation (I)", engine().smoothing().is_interpolating())};
}

std::string_view ReplaySession::key_help() const {
    return "Space pause · ← → seek 5 s · ↓ ↑ speed · I interpolation · Tab overlay · Esc quit";
}

}  // namespace arena::play
