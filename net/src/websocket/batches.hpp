#pragma once

#include <sheaf/net/detail/transport.hpp>

#include <deque>
#include <vector>

// Each binary WebSocket message is a *batch* of Sheaf's messages and packets, so that a tick takes one write.
namespace sheaf::detail {

/// Before each of them: a byte that is 1 for a packet and 0 for a message, and its length in three bytes.
inline constexpr std::size_t batch_item_header_bytes = 4;
/// Only a batch of one message may be longer.
inline constexpr std::size_t max_batch_bytes = std::size_t{64} << 10U;

struct BatchItem {
    TransportEvent::Kind kind = TransportEvent::Kind::message;
    std::span<const std::uint8_t> bytes;
};

/// Takes the first item off `batch`. Nothing if that is malformed, or longer than its kind may be.
std::optional<BatchItem> take_batch_item(std::span<const std::uint8_t>& batch, std::size_t max_message_bytes);

/// The batches that one connection has yet to write.
class BatchQueue {
public:
    void add(const BatchItem& item);
    /// With the batch that is being written.
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

    /// The oldest batch, which stays as it is until `end_write`. Empty if there is none, or one is being written.
    std::span<const std::uint8_t> begin_write();
    void end_write();

private:
    std::deque<std::vector<std::uint8_t>> batches_;
    std::size_t bytes_ = 0;
    bool is_writing_ = false;
};

}  // namespace sheaf::detail
