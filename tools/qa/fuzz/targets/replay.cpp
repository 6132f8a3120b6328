// Replays. An input is a whole file if it starts as one does. Otherwise each piece is a frame, which is given a true
// checksum: its kind, how far its tick is from the last, and its payload.

#include "game/classes.hpp"
#include "game/content.hpp"
#include "pieces.hpp"
#include "replay/frame_file.hpp"
#include "session/scenes.hpp"
#include "target.hpp"

#include <sheaf/client/replay_player.hpp>

#include <filesystem>
#include <optional>
#include <stdexcept>

namespace sheaf::fuzz {
namespace {

std::string write_replay(std::string_view input) {
    const std::string path = content_folder().write("input.replay", input);
    if (input.starts_with(detail::replay::magic)) return path;
    detail::replay::FrameWriter file(path);
    std::uint64_t tick = 0;
    for (std::string_view frame : split(input)) {
        const auto kind = static_cast<detail::replay::FrameKind>(take_byte(frame));
        tick += static_cast<std::uint64_t>(static_cast<std::int8_t>(take_byte(frame)));
        const Result<> written = file.write(kind, tick, frame);
        require(static_cast<bool>(written), written.error());
    }
    return path;
}

bool run_replay(std::string_view input) {
    const std::string file = write_replay(input);
    std::optional<ReplayPlayer> player;
    try {
        player.emplace(ReplayOptions{.file = file,
                                     .modules = {depot_module()},
                                     .content_dirs = {content_folder().root()},
                                     .levels = made_levels(),
                                     .log_sink = discard_log});
    } catch (const std::invalid_argument& refusal) {
        require(std::string_view(refusal.what()).find(file) != std::string_view::npos, refusal.what());
        return false;
    }
    while (player->step()) {
    }
    player->seek(player->last_tick() - 1);
    require_plain_text(player->tree());
    const std::string& breach = player->engine().subsystem<Witness>()->breach;
    require(breach.empty(), breach);
    return !player->failure();
}

Inputs replay_seeds() {
    Inputs seeds;
    for (const Scene& scene : scenes()) {
        detail::replay::FrameReader file(scene.replay_file);
        std::vector<std::string> frames;
        std::uint64_t tick = 0;
        for (auto frame = file.read(detail::replay::FrameReader::first_offset); frame; frame = file.read(frame->end)) {
            frames.push_back(as_byte(static_cast<std::uint8_t>(frame->kind)) + as_byte(frame->tick - tick) +
                             frame->payload);
            tick = frame->tick;
        }
        seeds.push_back(join(frames));
    }
    seeds.push_back(content_folder().read(std::filesystem::path(scenes().front().replay_file).filename().string()));
    return seeds;
}

}  // namespace

Target replay_target() {
    return {"replay", Syntax::bits, run_replay, replay_seeds};
}

}  // namespace sheaf::fuzz
