#include "inspector/page_streams.hpp"

#include <sheaf/net/detail/net_time.hpp>

#include <algorithm>
#include <cassert>
#include <utility>

namespace sheaf::program {
namespace {

constexpr std::size_t max_streams = 8;
/// A piece has as much trace as takes about this long to make. So where a match makes more than one thread can
/// decode, the page skips ticks, and does not fall ever further behind.
constexpr Seconds piece_time{1.5};
constexpr double min_piece_bytes = 256 << 10;
constexpr double max_piece_bytes = 8 << 20;
/// The time of a smaller piece is mostly overhead.
constexpr std::size_t min_timed_bytes = std::size_t{64} << 10U;
/// A stream then starts afresh with the newest ticks, which bounds its own memory and the browser's.
constexpr std::size_t max_stream_bytes = std::size_t{48} << 20U;

}  // namespace

PageStreams::Stream PageStreams::take_stream(const std::shared_ptr<const detail::TraceBuffer>& buffer,
                                             const StreamRequest& request) {
    const auto found = std::ranges::find(streams_, request.after, &Stream::name);
    if (found == streams_.end()) return {};
    Stream stream = std::move(*found);
    streams_.erase(found);
    const bool can_go_on = stream.buffer.lock() == buffer && stream.connection == request.connection &&
                           !request.until && stream.bytes < max_stream_bytes;
    return can_go_on ? std::move(stream) : Stream{};
}

Result<StreamPiece> PageStreams::read(const std::shared_ptr<const detail::TraceBuffer>& buffer,
                                      const StreamRequest& request) {
    // A small first piece measures the speed.
    if (bytes_per_second_ == 0 && request.after.empty()) static_cast<void>(read_piece(buffer, {.until = UINT64_MAX}));
    return read_piece(buffer, request);
}

Result<StreamPiece> PageStreams::read_piece(const std::shared_ptr<const detail::TraceBuffer>& buffer,
                                            const StreamRequest& request) {
    const Seconds start = detail::steady_now();
    Stream stream = take_stream(buffer, request);
    // A stream may take longer, since a whole trace in its place would cost the page its older ticks.
    const double affordable = std::max(min_piece_bytes, bytes_per_second_ * piece_time.count()) * (stream.feed ? 3 : 1);
    detail::TraceQuery query{.max_bytes = static_cast<std::size_t>(std::min(affordable, max_piece_bytes))};
    query.until = request.until;
    if (stream.feed) query.after = stream.cursor;
    if (request.connection) query.filter = *detail::TraceFilter::parse("conn=" + std::to_string(*request.connection));
    const detail::TraceExcerpt excerpt = buffer->read(query);

    const bool is_whole = excerpt.is_whole || !stream.feed;
    if (is_whole) {
        stream = {.buffer = buffer,
                  .connection = request.connection,
                  .feed = std::make_unique<trace::PageFeed>("trace buffer")};
    }
    Result<std::string> data = stream.feed->take(excerpt.text);
    if (!data) return Error{data.error()};
    const Seconds spent = detail::steady_now() - start;
    if (excerpt.text.size() >= min_timed_bytes && spent > Seconds(0))
        bytes_per_second_ = static_cast<double>(excerpt.text.size()) / spent.count();
    StreamPiece piece{.data = std::move(*data), .is_whole = is_whole};
    if (request.until) return piece;

    piece.next = prefix_ + '-' + std::to_string(++pieces_);
    stream.name = piece.next;
    stream.cursor = excerpt.next;
    stream.bytes += excerpt.text.size();
    if (streams_.size() == max_streams) streams_.pop_front();
    streams_.push_back(std::move(stream));
    assert(streams_.size() <= max_streams);
    return piece;
}

}  // namespace sheaf::program
