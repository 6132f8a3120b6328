#include "authority/pipeline.hpp"
#include "replay/frame_builder.hpp"
#include "replay/frame_file.hpp"

#include <sheaf/core/base/version.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/observers/replay_recorder.hpp>

#include <fmt/core.h>

#include <bit>
#include <optional>
#include <utility>

namespace sheaf::detail {

/// Decides which frames are written when.
class ReplayRecorder::Session {
public:
    Session(Engine& owner, const RecorderOptions& options) : engine(owner), options_(options), file_(options.file) {}

    /// These two return false if the recording cannot go on.
    bool write_tick(std::uint64_t tick) {
        // While a match waits or is paused, its commits carry the same number.
        if (tick == last_tick_ && changes.view().empty()) return true;
        const bool is_first = !std::exchange(last_tick_, tick);
        if (is_first && !write_header(tick)) return false;
        if (!write(replay::FrameKind::tick, tick, changes.view())) return false;
        // The first frame holds everything, as a checkpoint does.
        if (is_first) note_checkpoint(tick, changes.view().size());
        changes.clear();
        return !is_checkpoint_due(tick) || write_checkpoint(tick);
    }
    bool write_end() { return !last_tick_ || write(replay::FrameKind::end, *last_tick_, {}); }

    Engine& engine;
    std::unique_ptr<replay::FrameBuilder> builder;
    replay::ByteWriter changes;

private:
    bool write_header(std::uint64_t tick) {
        replay::ByteWriter header;
        header.fixed(std::bit_cast<std::uint64_t>(options_.tick_rate), 8);
        header.text(version());
        return write(replay::FrameKind::header, tick, header.view());
    }

    /// A checkpoint is as large as the world, so it waits until the changes since the last one are a quarter of that.
    bool is_checkpoint_due(std::uint64_t tick) const {
        const Seconds passed(static_cast<double>(tick - checkpoint_tick_) / options_.tick_rate);
        return passed >= options_.checkpoint_interval && bytes_since_checkpoint_ >= checkpoint_bytes_ / 4;
    }

    bool write_checkpoint(std::uint64_t tick) {
        replay::ByteWriter state;
        builder->add_checkpoint(state);
        const bool is_written = write(replay::FrameKind::checkpoint, tick, state.view());
        note_checkpoint(tick, state.view().size());
        return is_written;
    }

    void note_checkpoint(std::uint64_t tick, std::size_t bytes) {
        checkpoint_tick_ = tick;
        checkpoint_bytes_ = bytes;
        bytes_since_checkpoint_ = 0;
    }

    bool write(replay::FrameKind kind, std::uint64_t tick, std::string_view payload) {
        bytes_since_checkpoint_ += replay::frame_head_bytes + payload.size();
        const Result<> written = file_.write(kind, tick, payload);
        if (written) return true;
        engine.log().warn(
            fmt::format("the recording of {} stops at tick {}: {}", options_.file, tick, written.error()));
        return false;
    }

    RecorderOptions options_;
    replay::FrameWriter file_;
    std::optional<std::uint64_t> last_tick_;
    std::uint64_t checkpoint_tick_ = 0;
    std::size_t checkpoint_bytes_ = 0;
    std::size_t bytes_since_checkpoint_ = 0;
};

ReplayRecorder::ReplayRecorder(Engine& engine, const RecorderOptions& options)
    : session_(std::make_unique<Session>(engine, options)) {}

ReplayRecorder::~ReplayRecorder() = default;

void ReplayRecorder::write_tick(std::uint64_t tick) {
    if (session_ && !session_->write_tick(tick)) session_.reset();
}

void ReplayRecorder::finish() {
    if (session_) session_->write_end();
    session_.reset();
}

void ReplayRecorder::on_attached(const AuthorityView& view) {
    session_->builder = std::make_unique<replay::FrameBuilder>(session_->engine, view.records, view.package_map);
}

void ReplayRecorder::on_captured() {
    if (session_) session_->builder->add_changes(session_->changes);
}

void ReplayRecorder::on_multicast(const Object& object, const Rpc& rpc, const void* arguments) {
    if (session_) session_->builder->note_call(object, rpc, arguments);
}

}  // namespace sheaf::detail
