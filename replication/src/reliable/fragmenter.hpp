#pragma once

#include "wire/bit_rope.hpp"
#include "wire/fragment_codec.hpp"

#include <map>
#include <optional>
#include <vector>

namespace sheaf::detail {

/// Cuts one reliable message into fragments, and tracks each until it is acked. A lost fragment becomes unsent again.
class Fragmenter {
public:
    Fragmenter(std::uint64_t message_id, BitRope bits, std::size_t fragment_bits);

    std::uint64_t message_id() const { return message_id_; }
    const BitRope& bits() const { return bits_; }
    std::size_t bytes() const { return bits_.size() / 8; }
    std::size_t count() const { return states_.size(); }
    bool has_unsent() const { return first_unsent_ < count(); }
    bool is_acked() const { return unacked_ == 0; }
    /// Whether every fragment has been in a packet, lost or not.
    [[nodiscard]] bool was_sent_whole() const { return was_sent_whole_; }

    /// The first unsent fragment, of which there must be one. Its bits are copied to `buffer`.
    Fragment next(BitWriter& buffer) const;
    /// The fragment that `next` gave is now in a packet.
    void on_sent();
    /// After `repeat_unacked`, these two may be called for several copies of one fragment.
    void on_acked(std::size_t index);
    void on_lost(std::size_t index);

    /// Makes the fragments in flight unsent too.
    void repeat_unacked();
    /// Makes all unsent. Acks of what was sent before must not be passed on.
    void restart();

private:
    enum class State : std::uint8_t { unsent, in_flight, acked };

    void skip_sent();

    std::uint64_t message_id_;
    BitRope bits_;
    std::size_t fragment_bits_;
    std::vector<State> states_;
    std::size_t first_unsent_ = 0;
    std::size_t unacked_;
    bool was_sent_whole_ = false;
};

/// Joins the fragments of one message, which may arrive in any order and more than once.
class Reassembler {
public:
    explicit Reassembler(std::size_t count) : count_(count) {}

    /// Gives how many bytes more it holds, or nothing if the fragment disagrees with the others about their count.
    std::optional<std::size_t> add(const Fragment& fragment);
    std::size_t bytes() const { return bytes_; }
    bool is_complete() const { return fragments_.size() == count_; }
    [[nodiscard]] std::size_t count() const { return count_; }
    BitWriter join() const;

private:
    std::size_t count_;
    std::size_t bytes_ = 0;
    /// A map, so that memory follows what has arrived and not the count that the peer claims.
    std::map<std::size_t, BitString> fragments_;
};

}  // namespace sheaf::detail
