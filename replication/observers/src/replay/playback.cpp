#include "replay/frame_file.hpp"
#include "replay/frame_player.hpp"

#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/observers/playback.hpp>

#include <fmt/format.h>

#include <new>
#include <stdexcept>

namespace sheaf::detail {
namespace {

class FilePlayback final : public Playback {
public:
    FilePlayback(Engine& engine, const std::string& path)
        : engine_(engine),
          path_(path),
          file_(path),
          index_(replay::index_replay(file_, path, engine.log())),
          player_(engine) {
        set_server_tick_interval(engine, Seconds(1 / index_.tick_rate));
        set_time_origin(engine, Seconds(index_.time_origin));
    }

    void step() override { play_tick(tick_ + 1, false); }

    void seek(std::uint64_t target) override {
        const replay::ReplayIndex::Start& start = index_.start_for(target);
        // A checkpoint reopens the level, which is not worth it to skip less than a second.
        const bool is_shorter = start.tick > tick_ && static_cast<double>(start.tick - tick_) > index_.tick_rate;
        if (!fault_ && (offset_ == 0 || target < tick_ || is_shorter)) {
            check(player_.clear());
            offset_ = start.offset;
            play_tick(start.tick, true);
        }
        while (!fault_ && tick_ < target) step();
    }

    double tick_rate() const override { return index_.tick_rate; }
    std::uint64_t first_tick() const override { return index_.starts.front().tick; }
    std::uint64_t last_tick() const override { return index_.last_tick; }
    std::uint64_t tick() const override { return tick_; }
    const std::optional<std::string>& fault() const override { return fault_; }
    std::vector<const Object*> objects() const override { return player_.objects(); }

private:
    void play_tick(std::uint64_t tick, bool is_start) {
        if (fault_) return;
        try {
            play_frames(tick, is_start);
        } catch (const std::bad_alloc&) {
            ahead_.reset();
            check(Error{"there is not enough memory"});
        }
    }

    /// A match that waited or was paused has several frames for one tick.
    void play_frames(std::uint64_t tick, bool is_start) {
        tick_ = tick;
        play_recorded_tick(engine_, tick);
        while (!fault_ && offset_ < index_.end) {
            if (!ahead_ || is_start) ahead_ = file_.read(offset_);
            if (!ahead_) return check(Error{"the file has changed since it was opened"});
            if (ahead_->tick > tick) break;
            const replay::Frame frame = std::move(*ahead_);
            ahead_.reset();
            offset_ = frame.end;
            if (std::exchange(is_start, false) || frame.kind == replay::FrameKind::tick)
                check(player_.play(frame.payload));
        }
        if (!fault_) engine_.tick(Seconds(1 / index_.tick_rate));
    }

    void check(const Result<>& status) {
        if (fault_ || status) return;
        fault_ = printable(fmt::format("the replay {} cannot be played at tick {}: {}", path_, tick_, status.error()));
    }

    Engine& engine_;
    std::string path_;
    replay::FrameReader file_;
    replay::ReplayIndex index_;
    replay::FramePlayer player_;
    std::uint64_t offset_ = 0;            ///< Of the next frame; zero until the first is played.
    std::optional<replay::Frame> ahead_;  ///< That frame, if it has been read already.
    std::uint64_t tick_ = 0;
    std::optional<std::string> fault_;
};

}  // namespace

std::unique_ptr<Playback> open_playback(Engine& engine, const std::string& file) {
    try {
        return std::make_unique<FilePlayback>(engine, file);
    } catch (const std::bad_alloc&) {
        throw std::runtime_error(fmt::format("there is not enough memory to read the replay {}", file));
    }
}

}  // namespace sheaf::detail
