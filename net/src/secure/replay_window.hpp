#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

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
        if (newest_ - counter > reach) return false;
        const std::uint64_t word = is_in_newest_word(counter) ? newest_word_ : older_words_[counter / 64 % word_count];
        return (word & bit_of(counter)) == 0;
    }

    void accept(std::uint64_t counter) {
        if (counter / 64 > newest_ / 64) {
            older_words_[newest_ / 64 % word_count] = std::exchange(newest_word_, 0);
            const std::uint64_t skipped = std::min<std::uint64_t>((counter / 64) - (newest_ / 64) - 1, word_count);
            for (std::uint64_t back = 1; back <= skipped; ++back) older_words_[(counter / 64 - back) % word_count] = 0;
        }
        newest_ = std::max(newest_, counter);
        (is_in_newest_word(counter) ? newest_word_ : older_words_[counter / 64 % word_count]) |= bit_of(counter);
    }

private:
    static constexpr std::size_t word_count = reach / 64 + 1;

    [[nodiscard]] bool is_in_newest_word(std::uint64_t counter) const { return counter / 64 == newest_ / 64; }
    static std::uint64_t bit_of(std::uint64_t counter) { return std::uint64_t{1} << (counter % 64); }

    std::uint64_t newest_ = 0;
    /// A bit for each counter. Packets that come in order touch only this word, so the ring of older ones lies apart.
    std::uint64_t newest_word_ = 0;
    std::vector<std::uint64_t> older_words_ = std::vector<std::uint64_t>(word_count);
};

}  // namespace sheaf::detail
