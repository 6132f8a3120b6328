#pragma once

#include "wire/bunch_codec.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// Where one connection keeps its state for a channel. It is not sent: the wire has the actor's `ChannelId`.
using ChannelSlot = std::uint32_t;

/// One bit for each channel, by slot or by id.
class ChannelFlags {
public:
    /// Makes room for the channels below `count`.
    void grow(std::size_t count) { words_.resize((count + 63) / 64); }
    bool contains(ChannelSlot channel) const { return (words_[channel / 64] & bit(channel)) != 0; }
    void insert(ChannelSlot channel) { words_[channel / 64] |= bit(channel); }
    void erase(ChannelSlot channel) { words_[channel / 64] &= ~bit(channel); }

    std::size_t word_count() const { return words_.size(); }

    void clear_word(std::size_t word) { words_[word] = 0; }
    /// Clears the 64 flags of one word, and visits those that were set, lowest first.
    void take_word(std::size_t word, const auto& visit) {
        for (std::uint64_t bits = std::exchange(words_[word], 0); bits != 0; bits &= bits - 1)
            visit(static_cast<ChannelSlot>(word * 64 + static_cast<std::size_t>(std::countr_zero(bits))));
    }
    /// Becomes a copy of `other`, and visits the flags that this changes, lowest first. `other` must not be smaller.
    void follow(const ChannelFlags& other, const auto& visit) {
        words_.resize(other.words_.size());
        for (std::size_t word = 0; word < words_.size(); ++word) {
            words_[word] ^= other.words_[word];
            take_word(word, visit);
            words_[word] = other.words_[word];
        }
    }

private:
    static std::uint64_t bit(ChannelSlot channel) { return std::uint64_t{1} << (channel % 64); }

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
    std::size_t capacity() const { return channels_.word_count() * 64; }
    void insert(ChannelSlot channel) {
        channels_.insert(channel);
        used_words_.insert(channel / 64);
        is_empty_ = false;
    }
    bool contains(ChannelSlot channel) const { return channels_.contains(channel); }
    bool empty() const { return is_empty_; }

    void clear() {
        if (std::exchange(is_empty_, true)) return;
        for (std::size_t group = 0; group < used_words_.word_count(); ++group)
            used_words_.take_word(group, [&](ChannelSlot word) { channels_.clear_word(word); });
    }
    /// Empties the set into `out`, in rising order.
    void take_all(std::vector<ChannelSlot>& out) {
        out.clear();
        if (std::exchange(is_empty_, true)) return;
        for (std::size_t group = 0; group < used_words_.word_count(); ++group) {
            used_words_.take_word(group, [&](ChannelSlot word) {
                channels_.take_word(word, [&](ChannelSlot channel) { out.push_back(channel); });
            });
        }
    }

private:
    ChannelFlags channels_;
    ChannelFlags used_words_;
    bool is_empty_ = true;
};

}  // namespace sheaf::detail
