#pragma once

#include "proxy/arrivals.hpp"
#include "proxy/proxy_channel.hpp"

#include <string>

namespace sheaf::detail {

/// Makes a client's objects match a bunch: opens, creates, sets values, removes and closes. It runs no callback.
/// Each function that gives a string gives what is wrong, or nothing.
class BunchApplier {
public:
    BunchApplier(GuidTable& guids, ReplicaWriter& writer, Arrivals& arrivals)
        : guids_(guids), writer_(writer), arrivals_(arrivals) {}

    std::string apply(ProxySlot& slot, ReceivedBunch& bunch);
    /// All that a superseded bunch still has to give.
    std::string take_reliable_calls(ProxyChannel& channel, ReceivedBunch& bunch) {
        return take_calls(channel, bunch, false);
    }
    /// Lets go of the channel's objects without a word to them.
    void abandon(ProxyChannel& channel);
    /// From now on, what a whole block omits stays as it is, instead of becoming the default.
    void keep_omitted() { keeps_omitted_ = true; }

private:
    std::string open(ProxySlot& slot, const Content& content, const Spawn& spawn);
    std::string apply_blocks(ProxyChannel& channel, ReceivedBunch& bunch);
    /// With `is_skipped` it gets a replica to read its block with, but no object.
    std::string add_subobject(ProxyChannel& channel, const ReceivedBunch& bunch, const Block& block, bool is_skipped);
    std::string create(Replica& replica, const Class& type, Object* outer);
    std::string bind(Replica& replica, const Class& type, Object* object);
    std::string take_calls(ProxyChannel& channel, ReceivedBunch& bunch, bool with_unreliable);
    void set_audience(ProxyChannel& channel, Audience audience);

    /// Tells `Arrivals` what begins and ends, in the order of the blocks, and takes what ends off the channel.
    void begin_and_end_subobjects(ProxyChannel& channel, const ReceivedBunch& bunch);
    void begin(Replica& replica);
    void remove(ProxyChannel& channel, const ReceivedBunch& bunch, const Block& block);
    /// The server no longer shows the subobject.
    void hide(Replica& replica, bool may_have_calls);
    /// References to a hidden object, and to all inside it that lives, become pending and not gone.
    void expect_return_of_all(const Object& object);
    void drop_replicas(ProxyChannel& channel);
    void close(ProxyChannel& channel, CloseReason reason);

    GuidTable& guids_;
    ReplicaWriter& writer_;
    Arrivals& arrivals_;
    QueueLoad calls_held_;
    bool keeps_omitted_ = false;
};

}  // namespace sheaf::detail
