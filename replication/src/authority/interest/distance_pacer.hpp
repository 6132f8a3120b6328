#pragma once

#include "authority/interest/call_router.hpp"

#include <cstdint>
#include <unordered_map>

namespace sheaf::detail {

/// Gives each channel of an actor with `update_rate_by_distance` the rate of its band, and tells the client.
class DistancePacer {
public:
    DistancePacer(const ConnectionTable& connections, const Interest& interest, CallRouter& router)
        : connections_(connections), interest_(interest), router_(router) {}

    void add_actor(const ActorRecord& actor);
    void remove_actor(const ActorRecord& actor) {
        if (!next_checks_.empty()) next_checks_.erase(actor.id);
    }
    /// Once a commit, when the channels are up to date. An actor that does not change needs no rate.
    void update(ChangeSet changes, std::uint64_t tick);

private:
    void choose_rate(Actor& actor, ClientConnection& client, ChannelSlot channel, std::uint64_t tick);

    const ConnectionTable& connections_;
    const Interest& interest_;
    CallRouter& router_;
    std::unordered_map<ActorId, std::uint64_t> next_checks_;
};

}  // namespace sheaf::detail
