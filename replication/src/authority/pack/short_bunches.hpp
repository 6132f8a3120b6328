#pragma once

#include "authority/encode/encoded_content.hpp"
#include "wire/bunch_codec.hpp"

#include <cstddef>
#include <cstdint>
#include <span>

namespace sheaf::detail {

/// Gathers short updates by rising channel id, to be written together. It works on copies of its packet's state, so
/// that the loop that fills it runs in registers.
class ShortBunches {
public:
    /// It never takes more than `room` bits, and takes no further bunch once it has `allowance` bits.
    ShortBunches(std::span<BitCode> space, ChannelSequence channels, std::size_t room, std::size_t allowance,
                 std::uint64_t last_shape)
        : space_(space), channels_(channels), room_(room), allowance_(allowance), last_shape_(last_shape) {}

    /// Returns false, with no effect, if the update is too long or does not fit.
    [[gnu::always_inline]] bool add(ChannelId channel, const ShortUpdate& update) {
        if (count_ == space_.size() || bits_ >= allowance_ || !channels_.is_ahead(channel)) return false;
        const BitCode code = channels_.step_to(channel).then(update.forms[update.repeats(last_shape_) ? 1 : 0]);
        if (!code.fits() || bits_ + code.size > room_) return false;
        space_[count_++] = code;
        bits_ += code.size;
        channels_.pass(channel);
        last_shape_ = update.shape;
        return true;
    }

    std::span<const BitCode> codes() const { return space_.first(count_); }
    ChannelSequence channels() const { return channels_; }
    std::uint64_t last_shape() const { return last_shape_; }

private:
    std::span<BitCode> space_;
    ChannelSequence channels_;
    std::size_t room_;
    std::size_t allowance_;
    std::uint64_t last_shape_;
    std::size_t count_ = 0;
    std::size_t bits_ = 0;
};

}  // namespace sheaf::detail
