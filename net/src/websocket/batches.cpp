#include "websocket/batches.hpp"

#include <cassert>

namespace sheaf::detail {

std::optional<BatchItem> take_batch_item(std::span<const std::uint8_t>& batch, std::size_t max_message_bytes) {
    if (batch.size() < batch_item_header_bytes || batch[0] > 1) return std::nullopt;
    const bool is_packet = batch[0] == 1;
    const std::size_t size = std::size_t{batch[1]} | std::size_t{batch[2]} << 8U | std::size_t{batch[3]} << 16U;
    const std::span<const std::uint8_t> rest = batch.subspan(batch_item_header_bytes);
    if (size > rest.size() || size > (is_packet ? largest_packet_limit : max_message_bytes)) return std::nullopt;
    batch = rest.subspan(size);
    return BatchItem{is_packet ? TransportEvent::Kind::packet : TransportEvent::Kind::message, rest.first(size)};
}

void BatchQueue::add(const BatchItem& item) {
    const std::size_t size = batch_item_header_bytes + item.bytes.size();
    if (batches_.size() == (is_writing_ ? 1U : 0U) || batches_.back().size() + size > max_batch_bytes)
        batches_.emplace_back();
    std::vector<std::uint8_t>& batch = batches_.back();
    batch.push_back(item.kind == TransportEvent::Kind::packet ? 1 : 0);
    for (const unsigned shift : {0U, 8U, 16U}) batch.push_back(static_cast<std::uint8_t>(item.bytes.size() >> shift));
    batch.insert(batch.end(), item.bytes.begin(), item.bytes.end());
    bytes_ += size;
}

std::span<const std::uint8_t> BatchQueue::begin_write() {
    if (is_writing_ || batches_.empty()) return {};
    is_writing_ = true;
    return batches_.front();
}

void BatchQueue::end_write() {
    assert(is_writing_);
    is_writing_ = false;
    bytes_ -= batches_.front().size();
    batches_.pop_front();
}

}  // namespace sheaf::detail
