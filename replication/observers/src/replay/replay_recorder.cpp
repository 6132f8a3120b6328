#include "authority/pipeline.hpp"
#include "replay/frame_builder.hpp"
#include "replay/frame_file.hpp"

#include <sheaf/core/base/version.hpp>
#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/observers/replay_recorder.hpp>

#include <fmt/format.h>

#include <bit>
#include <optional>
#include <utility>

namespace sheaf::detail {
namespace {

/// Decides which frames are written when.
class FileRecorder final : public ReplayRecorder {
public:
    explicit FileRecorder(const RecorderOptions& options) : options_(options), file_(std::in_place, options.file) {}

    void on_attached(const AuthorityView& view) override {
        engine_ = &view.engine;
        builder_.emplace(view.engine, view.records, view.package_map);
    }
    void on_multicast(const Object& object, const Rpc& rpc, const void* arguments) override {
        if (builder_) builder_->note_call(object, rpc, arguments);
    }
    void on_level_added(const Level& level) override {
        if (builder_) builder_->note_level(level);
    }
    void on_captured() override {
        if (builder_) builder_->add_changes(changes_);
    }

    void write_tick(std::uint64_t tick) override {
        // While a match waits or is paused, its commits carry the same number.
        if (tick == last_tick_ && changes_.view().empty()) return;
        const bool is_first = !std::exchange(last_tick_, tick);
        if (is_first) {
            replay::ByteWriter header;
            header.fixed(std::bit_cast<std::uint64_t>(options_.tick_rate), 8);
            header.text(version());
            header.fixed(std::bit_cast<std::uint64_t>(time_origin(*engine_).count()), 8);
            write(replay::FrameKind::header, tick, header.view());
        }
        write(replay::FrameKind::tick, tick, changes_.view());
        // The first frame holds everything, as a checkpoint does.
        if (is_first) checkpoint_ = {tick, changes_.view().size()};
        changes_.clear();
        if (!builder_ || !is_checkpoint_due(tick)) return;

        replay::ByteWriter state;
        builder_->add_checkpoint(state);
        write(replay::FrameKind::checkpoint, tick, state.view());
        checkpoint_ = {tick, state.view().size()};
    }

    void finish() override {
        if (last_tick_) write(replay::FrameKind::end, *last_tick_, {});
        stop();
    }

private:
    struct Checkpoint {
        std::uint64_t tick = 0;
        std::size_t bytes = 0;
        std::size_t bytes_since = 0;
    };

    /// A checkpoint is as large as the world, so it waits until the changes since the last one are a quarter of that.
    bool is_checkpoint_due(std::uint64_t tick) const {
        const Seconds passed(static_cast<double>(tick - checkpoint_.tick) / options_.tick_rate);
        return passed >= options_.checkpoint_interval && checkpoint_.bytes_since >= checkpoint_.bytes / 4;
    }

    void write(replay::FrameKind kind, std::uint64_t tick, std::string_view payload) {
        if (!file_) return;
        checkpoint_.bytes_since += replay::frame_head_bytes + payload.size();
        const Result<> written = file_->write(kind, tick, payload);
        if (written) return;
        engine_->log().warn(
            fmt::format("the recording of {} stops at tick {}: {}", options_.file, tick, written.error()));
        stop();
    }

    void stop() {
        file_.reset();
        builder_.reset();
    }

    RecorderOptions options_;
    const Engine* engine_ = nullptr;
    std::optional<replay::FrameWriter> file_;
    std::optional<replay::FrameBuilder> builder_;
    replay::ByteWriter changes_;
    std::optional<std::uint64_t> last_tick_;
    Checkpoint checkpoint_;  ///< The latest.
};

}  // namespace

std::unique_ptr<ReplayRecorder> make_replay_recorder(const RecorderOptions& options) {
    return std::make_unique<FileRecorder>(options);
}

}  // namespace sheaf::detail
