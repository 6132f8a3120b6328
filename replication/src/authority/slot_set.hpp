#pragma once

#include "wire/bunch_codec.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// A set of slots that comes out in order with no sort. A second level of bits says which words are in use, so
/// emptying it costs one word for each 4,096 slots, and otherwise only what it holds.
class SlotSet {
public:
    /// Makes room for the slots below `count`.
    void grow(std::size_t count) {
        words_.resize(words_for(count));
        used_words_.resize(words_for(words_.size()));
    }

    void insert(Slot slot) {
        words_[slot / 64] |= bit(slot);
        used_words_[slot / 64 / 64] |= bit(slot / 64);
    }
    bool empty() const {
        return std::ranges::all_of(used_words_, [](std::uint64_t word) { return word == 0; });
    }

    /// Empties the set into `out`, by rising slot.
    void take_all(std::vector<Slot>& out) {
        out.clear();
        for (std::size_t group = 0; group < used_words_.size(); ++group) {
            take_bits(used_words_, group,
                      [&](Slot word) { take_bits(words_, word, [&](Slot slot) { out.push_back(slot); }); });
        }
    }

private:
    static std::size_t words_for(std::size_t bits) { return (bits + 63) / 64; }
    static std::uint64_t bit(Slot position) { return std::uint64_t{1} << (position % 64); }

    static void take_bits(std::vector<std::uint64_t>& words, std::size_t index, const auto& visit) {
        for (std::uint64_t bits = std::exchange(words[index], 0); bits != 0; bits &= bits - 1) {
            visit(static_cast<Slot>(index * 64 + static_cast<std::size_t>(std::countr_zero(bits))));
        }
    }

    std::vector<std::uint64_t> words_;
    std::vector<std::uint64_t> used_words_;
};

}  // namespace sheaf::detail
