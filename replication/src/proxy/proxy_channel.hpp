#pragma once

#include "proxy/replica.hpp"
#include "reliable/fragmenter.hpp"
#include "reliable/reorder_buffer.hpp"
#include "wire/bunch_codec.hpp"

#include <sheaf/net/detail/packet_stream.hpp>

#include <map>
#include <memory>
#include <vector>

namespace sheaf::detail {

/// An open channel on a client.
struct ProxyChannel {
    Replica actor;
    std::map<NetGuid, Replica> subobjects;
    Audience audience = 0;
    ReorderBuffer<Call> calls;

    Replica* find(NetGuid guid) {
        if (guid == actor.guid) return &actor;
        const auto entry = subobjects.find(guid);
        return entry == subobjects.end() ? nullptr : &entry->second;
    }
};

/// The parts of a pinned bunch that have come so far.
struct PartialBunch {
    std::uint64_t id = 0;
    PacketNumber packet = 0;  ///< Of the part that came first.
    Reassembler fragments;
};

/// One place in a client's channel table.
///
/// A bunch always holds its actor's newest state, so its packet's number serves as its version. The same numbers tell
/// the slot's generations apart, since the server reuses a slot only after its close is acked.
struct ProxySlot {
    std::unique_ptr<ProxyChannel> channel;
    std::unique_ptr<PartialBunch> partial;
    PacketNumber newest_packet = 0;
    std::uint64_t last_pinned_id = 0;

    /// The latest actor, which outlasts its close so that late bunches can still be read past.
    NetGuid actor;
    std::string_view class_name;
    /// Packets up to this one were about earlier actors.
    PacketNumber generation_starts_after = 0;
};

/// A bunch as it was read.
struct ReceivedBunch {
    struct ReceivedCall {
        Call call;
        std::optional<std::uint64_t> sequence;
        std::size_t bits = 0;
    };

    BunchHeader header;
    std::vector<Export> exports;
    Content content;
    std::vector<ReceivedCall> calls;

    /// A default subobject's name. A dynamic one's is in each bunch that needs it.
    const Export* find_name(NetGuid guid, const GuidTable& guids) const {
        for (; indexed_exports_ < exports.size(); ++indexed_exports_)
            export_index_.try_emplace(exports[indexed_exports_].guid, indexed_exports_);
        const auto found = export_index_.find(guid);
        return found != export_index_.end() ? &exports[found->second] : guids.find_export(guid);
    }

    void clear() {
        header = {};
        exports.clear();
        content.clear();
        calls.clear();
        export_index_.clear();
        indexed_exports_ = 0;
    }

private:
    // Made when a name is first asked for.
    mutable std::map<NetGuid, std::size_t> export_index_;
    mutable std::size_t indexed_exports_ = 0;
};

}  // namespace sheaf::detail
