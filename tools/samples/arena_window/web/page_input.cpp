#include "web/page_input.hpp"

#include <array>
#include <string_view>
#include <utility>

namespace arena::play {
namespace {

constexpr std::array<std::pair<std::string_view, Command>, 4> commands_by_key{{{"KeyE", Command::open_door},
                                                                               {"KeyP", Command::toggle_prediction},
                                                                               {"KeyI", Command::toggle_interpolation},
                                                                               {"Tab", Command::toggle_overlay}}};

}  // namespace

PageInput::PageInput(emscripten::val canvas) : canvas_(std::move(canvas)) {
    const auto key = [](int type, const EmscriptenKeyboardEvent* event, void* self) {
        return static_cast<PageInput*>(self)->on_key(type, *event);
    };
    const auto mouse = [](int type, const EmscriptenMouseEvent* event, void* self) {
        return static_cast<PageInput*>(self)->on_mouse(type, *event);
    };
    // A page that has lost the focus does not see keys go up.
    const auto blur = [](int /*type*/, const EmscriptenFocusEvent* /*event*/, void* self) {
        static_cast<PageInput*>(self)->held_keys_.clear();
        static_cast<PageInput*>(self)->controls_.is_trigger_held = false;
        return false;
    };
    const char* const window = EMSCRIPTEN_EVENT_TARGET_WINDOW;  // NOLINT(performance-no-int-to-ptr)
    emscripten_set_keydown_callback(window, this, false, key);
    emscripten_set_keyup_callback(window, this, false, key);
    emscripten_set_mousemove_callback(window, this, false, mouse);
    emscripten_set_mousedown_callback(window, this, false, mouse);
    emscripten_set_mouseup_callback(window, this, false, mouse);
    emscripten_set_blur_callback(window, this, false, blur);
}

Controls PageInput::take() {
    const auto held = [&](const char* key) { return held_keys_.contains(key) ? 1 : 0; };
    controls_.walk = {held("KeyD") - held("KeyA"), held("KeyW") - held("KeyS")};
    Controls taken = controls_;
    controls_.commands.clear();
    return taken;
}

bool PageInput::on_key(int type, const EmscriptenKeyboardEvent& event) {
    const std::string key = event.code;
    if (type == EMSCRIPTEN_EVENT_KEYUP) held_keys_.erase(key);
    if (type == EMSCRIPTEN_EVENT_KEYUP || event.ctrlKey || event.altKey || event.metaKey) return false;
    held_keys_.insert(key);
    if (key == "Escape") wants_to_leave_ = true;
    for (const auto& [bound, command] : commands_by_key) {
        if (bound != key) continue;
        if (!event.repeat) controls_.commands.push_back(command);
        return true;
    }
    return false;
}

bool PageInput::on_mouse(int type, const EmscriptenMouseEvent& event) {
    const auto area = canvas_.call<emscripten::val>("getBoundingClientRect");
    const Vec2 corner(area["x"].as<float>(), area["y"].as<float>());
    controls_.pointer = (Vec2(event.clientX, event.clientY) - corner) * picture_size.x / area["width"].as<float>();
    if (type == EMSCRIPTEN_EVENT_MOUSEMOVE || event.button != 0) return false;
    controls_.is_trigger_held = type == EMSCRIPTEN_EVENT_MOUSEDOWN;
    if (controls_.is_trigger_held) controls_.commands.push_back(Command::fire);
    return false;
}

}  // namespace arena::play
