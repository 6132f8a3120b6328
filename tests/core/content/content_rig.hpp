#pragma once

#include <town.hpp>

#include <sheaf/os/os.hpp>

#include <catch.hpp>
#include <temp_folder.hpp>

#include <filesystem>
#include <string>
#include <string_view>

namespace content_rig {

using namespace sheaf;
using namespace town;

struct Folder : support::TempFolder {
    std::string path(std::string_view relative = {}) const {
        return relative.empty() ? root() : TempFolder::path(relative);
    }
    /// Writes `features/NAME.toml`, with the format number as its first line.
    void feature(const std::string& name, const std::string& body) const;
};

/// An engine with the town module, and a content folder of its own.
struct Rig {
    explicit Rig(NetMode mode = NetMode::standalone);

    /// Reads a level file with these bytes.
    Result<LevelDescription> read(std::string_view bytes) const;
    /// The error for such a file, from after its name on; `accepted` if there is none.
    std::string error_in(std::string_view bytes) const;

    World& open(std::string_view level = "empty") { return engine.open_level(*load_level(engine, level)); }
    void tick() { engine.tick(Seconds(0.25)); }
    FeatureManager& features() { return *engine.start_game().subsystem<FeatureManager>(); }
    ComponentManager& components() { return *engine.start_game().subsystem<ComponentManager>(); }
    Lines events() const { return journal(engine).take(); }

    Folder folder;
    Lines warnings;
    Engine engine;
};

/// An `AddComponent` action, as four lines and then `more`.
std::string add_component(const std::string& actor, const std::string& component, const std::string& more = {});
/// An `Announce` action, as three lines and then `more`.
std::string announce(const std::string& text, const std::string& more = {});
std::string read_file(const std::string& path);

}  // namespace content_rig
