#pragma once

#include "wire/bunch_codec.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// One bit for each of a connection's channels.
class ChannelFlags {
public:
    /// Makes room for the channels below `count`.
    void grow(std::size_t count) { words_.resize((count + 63) / 64); }
    bool contains(ChannelId channel) const { return (words_[channel / 64] & bit(channel)) != 0; }
    void insert(ChannelId channel) { words_[channel / 64] |= bit(channel); }
    void erase(ChannelId channel) { words_[channel / 64] &= ~bit(channel); }

    std::size_t word_count() const { return words_.size(); }
    bool empty() const {
        return std::ranges::all_of(words_, [](std::uint64_t word) { return word == 0; });
    }
    /// Clears the 64 flags of one word, and visits those that were set, lowest first.
    void take_word(std::size_t word, const auto& visit) {
        for (std::uint64_t bits = std::exchange(words_[word], 0); bits != 0; bits &= bits - 1)
            visit(static_cast<ChannelId>(word * 64 + static_cast<std::size_t>(std::countr_zero(bits))));
    }

private:
    static std::uint64_t bit(ChannelId channel) { return std::uint64_t{1} << (channel % 64); }

    std::vector<std::uint64_t> words_;
};

/// A set of channels that comes out in order with no sort. A second level of bits says which words are in use, so
/// emptying it reads one word for each 4,096 channels, and otherwise only what it holds.
class ChannelSet {
public:
    void grow(std::size_t count) {
        channels_.grow(count);
        used_words_.grow(channels_.word_count());
    }
    void insert(ChannelId channel) {
        channels_.insert(channel);
        used_words_.insert(channel / 64);
    }
    bool empty() const { return used_words_.empty(); }

    /// Empties the set into `out`, by rising id.
    void take_all(std::vector<ChannelId>& out) {
        out.clear();
        for (std::size_t group = 0; group < used_words_.word_count(); ++group) {
            used_words_.take_word(group, [&](ChannelId word) {
                channels_.take_word(word, [&](ChannelId channel) { out.push_back(channel); });
            });
        }
    }

private:
    ChannelFlags channels_;
    ChannelFlags used_words_;
};

}  // namespace sheaf::detail
