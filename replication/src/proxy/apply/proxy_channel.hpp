#pragma once

#include "proxy/apply/replica.hpp"
#include "reliable/fragmenter.hpp"
#include "reliable/reliable_queue.hpp"
#include "wire/bunch_codec.hpp"

#include <sheaf/net/detail/packet_stream.hpp>

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace sheaf::detail {

/// An open channel on a client.
struct ProxyChannel {
    Replica actor;
    std::map<NetGuid, Replica> subobjects;
    std::map<std::uint64_t, Replica*> by_number;  ///< The same, by `BlockHeader::number`.
    Audience audience = 0;
    ReorderBuffer<Call> calls;
    std::uint64_t last_moved_by = 0;       ///< The newest `Replica::moved_by` among its subobjects.
    std::vector<std::string> group_kinds;  ///< As in `BunchHeader`.

    [[nodiscard]] bool may_see(const Property& property) const {
        const VisibilityRule rule = property.visibility;
        const bool shares_group = group_kinds.empty() ? (audience & group_audience) != 0 && property.group_kind.empty()
                                                      : std::ranges::count(group_kinds, property.group_kind) > 0;
        return Condition(rule).admits(
            static_cast<Roles>((audience & owner_audience) | (shares_group ? group_role(rule.kind) : 0)));
    }

    Replica* find(NetGuid guid) {
        if (guid == actor.guid) return &actor;
        const auto entry = subobjects.find(guid);
        return entry == subobjects.end() ? nullptr : &entry->second;
    }
    Replica* find_numbered(std::uint64_t number) const {
        const auto entry = by_number.find(number);
        return entry == by_number.end() ? nullptr : entry->second;
    }
    void list_objects(std::vector<const Object*>& out) const {
        if (actor.object != nullptr) out.push_back(actor.object);
        for (const auto& [guid, replica] : subobjects) {
            if (replica.object != nullptr) out.push_back(replica.object);
        }
    }
};

/// The fragments of a reliable bunch that have arrived so far.
struct PartialBunch {
    std::uint64_t id = 0;
    PacketNumber packet = 0;  ///< Of the fragment that arrived first.
    Reassembler fragments;
};

/// What a client knows of one channel id, whether or not a channel is open on it.
///
/// A bunch always holds its actor's newest state, so its packet's number serves as its version. The same numbers tell
/// the uses of an id apart, since the server reuses one only after its close is acked.
struct ChannelEntry {
    std::unique_ptr<ProxyChannel> channel;
    /// Copies of what the channel leads to, so that all of it can be prefetched at once while its bunch is read. The
    /// last three may be out of date, and serve for nothing else.
    const ClassLayout* layout = nullptr;
    const void* object = nullptr;
    const void* row = nullptr;
    const void* anchor = nullptr;

    std::unique_ptr<PartialBunch> partial;
    PacketNumber newest_packet = 0;
    PacketNumber last_completing_packet = 0;  ///< It had the last fragment of a reliable bunch.

    /// The latest actor. These outlast its close, so that the reader can still skip a late bunch.
    NetGuid actor;
    std::string_view class_name;
    /// Packets up to this one were about earlier actors.
    PacketNumber generation_starts_after = 0;
    ChannelId id = 0;

    bool is_in_use() const { return channel || partial; }
};

}  // namespace sheaf::detail
