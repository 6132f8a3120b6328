#pragma once

#include "proxy/apply/proxy_channel.hpp"
#include "proxy/notify/deferred_callbacks.hpp"
#include "proxy/read/decoded_bunch.hpp"

#include <cstdint>

namespace sheaf::detail {

/// Gives each new replica its object, in the right outer: a new object, one that came with its outer or the level, or
/// one that has moved there.
///
/// Suppose that a sword moves from a bag to a chest, is called there, and moves on to a rack. One packet then has three
/// bunches, in any order. The bag's removes the sword. The chest's creates it for the sake of the call, and removes it
/// again. The rack's creates it to stay. Only a creation to stay takes the object from another channel, whose replica
/// is left without one. So the rack gets the sword, whatever the order, and the chest's call finds it by its GUID.
/// `PendingMoves` cancels the end that the bag's removal may have queued by then.
class ObjectPlacer {
public:
    ObjectPlacer(GuidTable& guids, ReplicaWriter& writer, DeferredCallbacks& callbacks)
        : guids_(guids), writer_(writer), callbacks_(callbacks) {}

    /// For each of the bunch's create and bind blocks. `serial` becomes the `moved_by` of what moves within the actor.
    Result<> place_subobjects(ProxyChannel& channel, const DecodedBunch& bunch, std::uint64_t serial);
    /// With a null `outer` or `object`, the replica only serves to read its blocks.
    Result<> create(Replica& replica, const ClassLayout& layout, Object* outer);
    /// Gives the replica the actor that this client has spawned ahead under that key. False if there is none.
    bool adopt(Replica& replica, const ClassLayout& layout, const Object& level, std::uint32_t key);
    Result<> bind(Replica& replica, const ClassLayout& layout, Object* object);

private:
    /// What becomes of a subobject that a bunch creates.
    enum class Stay : std::uint8_t {
        lasting,
        passing,  ///< The same bunch removes it or an outer, or is too old to take it from another channel.
        called,   ///< It is passing, and has a call to run, on itself or inside it.
        spent,    ///< It is removed, and is repeated although its calls have run. It gets no object.
    };
    Result<> add_subobject(ProxyChannel& channel, const DecodedBunch& bunch, const Block& block, Stay stay);
    Result<> create_or_claim(Replica& replica, const ClassLayout& layout, const Replica& outer, Stay stay);
    Result<> bind_by_name(Replica& replica, const ClassLayout& layout, const Export& name, const Replica& outer,
                          Stay stay);
    /// For a subobject that has moved within its actor.
    Result<> renumber(ProxyChannel& channel, Replica& replica, const Block& block, const Replica& outer);
    Result<> move(Replica& replica, Object& object, Object& outer);

    GuidTable& guids_;
    ReplicaWriter& writer_;
    DeferredCallbacks& callbacks_;
    std::uint64_t bunch_serial_ = 0;
};

}  // namespace sheaf::detail
