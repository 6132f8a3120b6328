#pragma once

#include "html/page_feed.hpp"

#include <sheaf/observers/trace_buffer.hpp>

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>

namespace sheaf::program {

struct StreamRequest {
    /// The `next` of the last piece that the page has. Each can be used once, and any other gets a whole trace.
    std::string after;
    std::optional<std::uint64_t> until;       ///< Asks for the ticks up to this one, and starts no stream.
    std::optional<std::uint64_t> connection;  ///< Leaves out the packets of all others.
};

struct StreamPiece {
    std::string data;  ///< As `PageFeed` makes it.
    bool is_whole = false;
    std::string next;
};

/// Turns the trace buffer into the page's data, piece by piece, for each page that follows the match. What a record
/// means depends on those before it, so each page has a stream with a state. Their number and size are bounded.
class PageStreams {
public:
    /// `prefix` tells this process's streams from those of an earlier server at the same address.
    explicit PageStreams(std::string prefix) : prefix_(std::move(prefix)) {}

    Result<StreamPiece> read(const std::shared_ptr<const detail::TraceBuffer>& buffer, const StreamRequest& request);

private:
    struct Stream {
        std::string name;
        std::weak_ptr<const detail::TraceBuffer> buffer;
        std::optional<std::uint64_t> connection;
        detail::TraceCursor cursor = 0;
        std::size_t bytes = 0;  ///< Of the trace, since the last whole one.
        std::unique_ptr<trace::PageFeed> feed;
    };

    /// Removes the stream from the list. It has no `feed` if there is none that can go on.
    Stream take_stream(const std::shared_ptr<const detail::TraceBuffer>& buffer, const StreamRequest& request);
    Result<StreamPiece> read_piece(const std::shared_ptr<const detail::TraceBuffer>& buffer,
                                   const StreamRequest& request);

    std::string prefix_;
    double bytes_per_second_ = 0;  ///< How fast this machine has lately made pieces. Zero until it is known.
    std::uint64_t pieces_ = 0;
    std::list<Stream> streams_;  ///< The least recently read first.
};

}  // namespace sheaf::program
