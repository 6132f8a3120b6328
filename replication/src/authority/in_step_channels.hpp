#pragma once

#include "values/snapshot.hpp"
#include "wire/bunch_codec.hpp"

#include <cstdint>
#include <vector>

namespace sheaf::detail {

/// A connection's channels that share one baseline, so that neither an update nor its ack has to read them.
///
/// A channel is in step for as long as each change of its actor goes out with the next send and is not lost. The client
/// then has it as of the last send whose packets are all accounted for. Anything else that befalls the channel takes it
/// out of step, and it keeps its own baseline again.
class InStepChannels {
public:
    /// A channel in step whose actor has changed since the last send.
    struct Change {
        Slot slot = 0;
        std::uint32_t index = 0;  ///< In the `TickChanges`.
    };

    InStepChannels() { changes.reserve(256); }

    void grow(std::size_t count) { words_.resize((count + 63) / 64); }
    bool contains(Slot slot) const { return (words_[slot / 64] & bit(slot)) != 0; }
    void insert(Slot slot) { words_[slot / 64] |= bit(slot); }
    void erase(Slot slot) { words_[slot / 64] &= ~bit(slot); }

    /// Some channel's news was lost or put off.
    void note_gap() { last_gap = last_sent; }

    Version baseline = 0;
    /// The newest version at the last send.
    Version last_sent = 0;
    /// Since a bunch of a later version than this, each change has gone out at once, and none is known to be lost.
    Version last_gap = 0;
    std::vector<Change> changes;

private:
    static std::uint64_t bit(Slot slot) { return std::uint64_t{1} << (slot % 64); }

    std::vector<std::uint64_t> words_;
};

}  // namespace sheaf::detail
