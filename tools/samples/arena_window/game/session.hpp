#pragma once

#include "game/controls.hpp"
#include "game/hud.hpp"
#include "game/scene.hpp"

namespace arena::play {

/// What the window shows: a match or a replay.
class Session {
public:
    Session() = default;
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    virtual ~Session() = default;

    /// Acts on the controls, lets `delta` pass, and draws.
    Picture frame(const Controls& controls, sheaf::Seconds delta);
    virtual bool is_over() const = 0;

protected:
    virtual sheaf::Engine& engine() const = 0;
    virtual void obey(Command command) = 0;
    /// It also points the camera.
    virtual void advance(const Controls& controls, sheaf::Seconds delta) = 0;
    virtual void draw_world(Picture& picture, const sheaf::World& world) const = 0;
    virtual std::vector<Row> figures() const = 0;
    virtual std::string_view key_help() const = 0;

    /// Null until a level is open.
    sheaf::World* world() const;
    float free_width() const { return picture_size.x - (shows_overlay_ ? overlay_width : 0); }
    static Row switch_row(const std::string& label, bool is_on);

    Camera camera_;

private:
    bool shows_overlay_ = true;
};

}  // namespace arena::play
