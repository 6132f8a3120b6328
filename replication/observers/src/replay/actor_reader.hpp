#pragma once

#include "proxy/apply/bunch_applier.hpp"
#include "replay/recorded_classes.hpp"
#include "replay/replay_format.hpp"

#include <map>
#include <string>
#include <vector>

namespace sheaf::detail::replay {

/// Turns a replay's actor records into the bunches that a client would apply, and keeps the channels for them.
class ActorReader {
public:
    ActorReader(GuidTable& guids, ClassLayouts& layouts, BunchApplier& applier, RecordedClasses& classes,
                Mismatches& mismatches)
        : guids_(guids), layouts_(layouts), applier_(applier), classes_(classes), mismatches_(mismatches) {}
    ActorReader(const ActorReader&) = delete;
    ActorReader& operator=(const ActorReader&) = delete;
    ~ActorReader();

    Result<> read_actor(ByteReader& in);
    Result<> read_missing(ByteReader& in);
    /// Closes every channel, as travel would.
    void close_all();

    /// By rising GUID.
    std::vector<const Object*> objects() const;

private:
    void start_bunch();
    bool can_open(Origin origin, NetGuid guid, const Class* type);
    void read_inner(ByteReader& in, Inner kind);
    bool can_add(const Class* type, const Class* outer, const Export* name);
    /// Reads past the fields if `type` is null.
    void read_block(ByteReader& in, const RecordedClass& recorded, const BlockHeader& header, const Class* type);
    /// Null for an object that is skipped.
    const Class* type_of(NetGuid guid) const;
    Result<> apply(NetGuid guid);

    GuidTable& guids_;
    ClassLayouts& layouts_;
    BunchApplier& applier_;
    RecordedClasses& classes_;
    Mismatches& mismatches_;
    std::map<NetGuid, ChannelEntry> channels_;
    /// A replay has no `BlockHeader::number`. Each creation gets a higher one, which tells a move from a repeat.
    std::uint64_t next_number_ = 0;

    // Of the record that is being read.
    DecodedBunch bunch_;
    ProxyChannel* channel_ = nullptr;
    std::map<NetGuid, const Class*> arriving_;
};

}  // namespace sheaf::detail::replay
