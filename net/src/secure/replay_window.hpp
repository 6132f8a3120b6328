#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace sheaf::detail {

/// Remembers which of the latest packet counters have been accepted.
class ReplayWindow {
public:
    /// A packet may be this far behind the newest and still be accepted. The packet stream itself tolerates 4,096.
    static constexpr std::uint64_t reach = 8192 - 64;

    [[nodiscard]] std::uint64_t newest() const { return newest_; }

    /// False for one that was accepted before, or is too old to tell.
    [[nodiscard]] bool is_new(std::uint64_t counter) const {
        if (counter > newest_) return true;
        return newest_ - counter <= reach && (words_[counter / 64 % word_count] & bit_of(counter)) == 0;
    }

    void accept(std::uint64_t counter) {
        if (counter > newest_) {
            const std::uint64_t stale = std::min<std::uint64_t>(counter / 64 - newest_ / 64, word_count);
            for (std::uint64_t back = 0; back < stale; ++back) words_[(counter / 64 - back) % word_count] = 0;
            newest_ = counter;
        }
        words_[counter / 64 % word_count] |= bit_of(counter);
    }

private:
    /// A ring, with one word to spare for the one that is being filled.
    static constexpr std::size_t word_count = reach / 64 + 1;

    static std::uint64_t bit_of(std::uint64_t counter) { return std::uint64_t{1} << (counter % 64); }

    std::uint64_t newest_ = 0;
    std::array<std::uint64_t, word_count> words_{};
};

}  // namespace sheaf::detail
