#pragma once

#include "proxy/apply/object_placer.hpp"
#include "proxy/apply/proxy_channel.hpp"
#include "proxy/notify/deferred_callbacks.hpp"
#include "proxy/read/decoded_bunch.hpp"

#include <sheaf/replication/export.hpp>

#include <string>

namespace sheaf::detail {

/// Makes a client's objects match a bunch: opens, sets values, removes and closes. It runs no callback.
class SHEAF_REPLICATION_API BunchApplier {
public:
    BunchApplier(GuidTable& guids, ReplicaWriter& writer, DeferredCallbacks& callbacks)
        : guids_(guids), writer_(writer), callbacks_(callbacks) {}

    Result<> apply(ChannelEntry& entry, const DecodedBunch& bunch);
    /// The same for a plain bunch that was read for this channel, and so has only updates of objects that it holds.
    Result<> apply_values(ProxyChannel& channel, const Content& content);
    /// For a superseded bunch, whose state and unreliable calls are out of date.
    Result<> take_reliable_calls(ProxyChannel& channel, const DecodedBunch& bunch) {
        return take_calls(channel, bunch, false);
    }
    /// An open on a channel that is open already says in which level its actor is now.
    void follow_level(const Replica& actor, const Spawn& spawn);
    /// Detaches the channel's objects, and neither ends them nor queues a callback.
    void abandon(ProxyChannel& channel);
    /// From now on, what a whole block omits stays as it is, instead of becoming the default.
    void keep_omitted() { keeps_omitted_ = true; }

private:
    Result<> open(ChannelEntry& entry, const DecodedBunch& bunch, const Spawn& spawn);
    Result<> apply_blocks(ProxyChannel& channel, const DecodedBunch& bunch);
    Result<> apply_block(Replica& replica, const Content& content, const Block& block, ReplicaWriter::Omitted omitted);

    Result<> take_calls(ProxyChannel& channel, const DecodedBunch& bunch, bool with_unreliable);
    void set_audience(ProxyChannel& channel, Audience audience, const std::vector<std::string>& group_kinds = {});

    /// Tells `DeferredCallbacks` what begins and ends, in the order of the blocks, and takes what ends off the channel.
    void begin_and_end_subobjects(ProxyChannel& channel, const DecodedBunch& bunch);
    /// Sets `is_listed` for the subobjects that stay, and hides those that the bunch has left out.
    void list_replicas(ProxyChannel& channel, bool is_complete);
    void begin(Replica& replica);
    void remove(ProxyChannel& channel, const DecodedBunch& bunch, const Block& block);
    /// The server no longer shows the subobject.
    void hide(Replica& replica, bool may_have_calls);
    void drop_replicas(ProxyChannel& channel);
    void close(ProxyChannel& channel, CloseReason reason);
    /// For the objects of a placed actor that stay after its close.
    void set_aside(ProxyChannel& channel, CloseReason reason);

    GuidTable& guids_;
    ReplicaWriter& writer_;
    DeferredCallbacks& callbacks_;
    ObjectPlacer placer_{guids_, writer_, callbacks_};
    QueueLoad calls_held_;
    std::uint64_t bunch_serial_ = 0;

    bool keeps_omitted_ = false;
};

}  // namespace sheaf::detail
