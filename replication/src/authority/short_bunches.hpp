#pragma once

#include "authority/content_cache.hpp"
#include "wire/bunch_codec.hpp"

#include <cstddef>
#include <cstdint>
#include <span>

namespace sheaf::detail {

/// Gathers small updates by rising slot, to be written together. It copies what it needs of its packet, so that the
/// loop that fills it runs in registers.
class ShortBunches {
public:
    /// It never takes more than `room` bits, and takes no further bunch once it has `allowance` bits.
    ShortBunches(std::span<BitCode> space, SlotSequence slots, std::size_t room, std::size_t allowance,
                 std::uint64_t last_shape)
        : space_(space), slots_(slots), room_(room), allowance_(allowance), last_shape_(last_shape) {}

    /// False, with no effect, if the update has to go another way.
    [[gnu::always_inline]] bool add(Slot slot, const ShortUpdate& update) {
        if (count_ == space_.size() || bits_ >= allowance_ || !slots_.is_ahead(slot)) return false;
        const BitCode code = slots_.step_to(slot).then(update.forms[update.repeats(last_shape_) ? 1 : 0]);
        if (!code.fits() || bits_ + code.size > room_) return false;
        space_[count_++] = code;
        bits_ += code.size;
        slots_.pass(slot);
        last_shape_ = update.shape;
        return true;
    }

    std::span<const BitCode> codes() const { return space_.first(count_); }
    SlotSequence slots() const { return slots_; }
    std::uint64_t last_shape() const { return last_shape_; }

private:
    std::span<BitCode> space_;
    SlotSequence slots_;
    std::size_t room_;
    std::size_t allowance_;
    std::uint64_t last_shape_;
    std::size_t count_ = 0;
    std::size_t bits_ = 0;
};

}  // namespace sheaf::detail
