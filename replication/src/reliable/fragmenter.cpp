#include "reliable/fragmenter.hpp"

#include <algorithm>
#include <cassert>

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
    while (has_unsent() && states_[first_unsent_] != State::unsent) ++first_unsent_;
}

void Fragmenter::on_acked(std::size_t index) {
    assert(states_[index] == State::in_flight);
    states_[index] = State::acked;
    --unacked_;
}

void Fragmenter::on_lost(std::size_t index) {
    assert(states_[index] == State::in_flight);
    states_[index] = State::unsent;
    first_unsent_ = std::min(first_unsent_, index);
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
