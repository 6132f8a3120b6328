#include "game/session.hpp"

namespace arena::play {

Picture Session::frame(const Controls& controls, sheaf::Seconds delta) {
    sheaf::Smoothing& smoothing = engine().smoothing();
    for (const Command command : controls.commands) {
        if (command == Command::toggle_overlay)
            shows_overlay_ = !shows_overlay_;
        else if (command == Command::toggle_interpolation)
            smoothing.set_interpolating(!smoothing.is_interpolating());
        else
            obey(command);
    }
    camera_.centre.x = free_width() / 2;
    advance(controls, delta);

    Picture picture;
    if (world() == nullptr) {
        picture.emplace_back(Box{Vec2(0), picture_size, colours::night});
        draw_notice(picture, "Connecting", picture_size.x);
        return picture;
    }
    draw_world(picture, *world());
    if (shows_overlay_) draw_exact_locations(picture, camera_, *world());
    draw_scores(picture, *world(), free_width());
    draw_key_help(picture, key_help(), free_width());
    if (shows_overlay_) draw_overlay(picture, figures(), *world());
    return picture;
}

sheaf::World* Session::world() const {
    return engine().game() != nullptr ? engine().game()->current_world() : nullptr;
}

Row Session::switch_row(const std::string& label, bool is_on) {
    return {label, is_on ? "on" : "OFF", is_on ? colours::green : colours::red};
}

}  // namespace arena::play
