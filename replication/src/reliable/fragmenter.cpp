#include "reliable/fragmenter.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace sheaf::detail {

Fragmenter::Fragmenter(std::uint64_t message_id, BitRope bits, std::size_t fragment_bits)
    : message_id_(message_id),
      bits_(std::move(bits)),
      fragment_bits_(fragment_bits),
      states_((bits_.size() + fragment_bits - 1) / fragment_bits, State::unsent),
      unacked_(states_.size()) {
    assert(unacked_ > 0);
}

Fragment Fragmenter::next(BitWriter& buffer) const {
    assert(has_unsent());
    const std::size_t start = first_unsent_ * fragment_bits_;
    buffer.clear();
    bits_.copy_to(buffer, start, std::min(fragment_bits_, bits_.size() - start));
    return {message_id_, first_unsent_, count(), buffer.view()};
}

void Fragmenter::on_sent() {
    states_[first_unsent_] = State::in_flight;
    skip_sent();
    was_sent_whole_ = was_sent_whole_ || !has_unsent();
}

void Fragmenter::skip_sent() {
    while (has_unsent() && states_[first_unsent_] != State::unsent) ++first_unsent_;
}

void Fragmenter::on_acked(std::size_t index) {
    if (std::exchange(states_[index], State::acked) != State::acked) --unacked_;
    skip_sent();
}

void Fragmenter::on_lost(std::size_t index) {
    if (states_[index] == State::acked) return;
    states_[index] = State::unsent;
    first_unsent_ = std::min(first_unsent_, index);
}

void Fragmenter::repeat_unacked() {
    for (std::size_t index = 0; index < count(); ++index) on_lost(index);
}

void Fragmenter::restart() {
    std::ranges::fill(states_, State::unsent);
    first_unsent_ = 0;
    unacked_ = count();
}

std::optional<std::size_t> Reassembler::add(const Fragment& fragment) {
    if (fragment.count != count_) return std::nullopt;
    const std::size_t added = fragments_.try_emplace(fragment.index, fragment.bits).second ? fragment.bits.size / 8 : 0;
    bytes_ += added;
    return added;
}

BitWriter Reassembler::join() const {
    assert(is_complete());
    BitWriter whole;
    for (const auto& [index, bits] : fragments_) whole.append(bits.view());
    return whole;
}

}  // namespace sheaf::detail
