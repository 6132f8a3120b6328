#pragma once

#include "authority/interest.hpp"
#include "authority/update_pacer.hpp"
#include "reliable/backlog.hpp"

#include <sheaf/replication/detail/authority.hpp>

#include <vector>

namespace sheaf::detail {

/// Hands the server's client and multicast RPCs to the channels that are to carry them.
class OutgoingCalls {
public:
    OutgoingCalls(PackageMap& package_map, RecordTable& records, Links& links, Interest& interest, UpdatePacer& pacer)
        : package_map_(package_map), records_(records), links_(links), interest_(interest), pacer_(pacer) {}

    /// On a refusal, `refusal` says why.
    CallResult send(Object& object, const Rpc& rpc, const void* arguments, Connection* target, const char*& refusal);

    /// After interest is updated: delivers the calls that were made before their channel was open.
    void deliver_waiting();
    bool has_waiting() const { return !waiting_.empty(); }
    /// The same for one actor that is about to go, and drops those that nobody can get.
    void deliver_last(const ActorRecord& actor);
    void forget_link(const Link& link);

private:
    struct Waiting {
        ActorRecord* actor = nullptr;
        Link* link = nullptr;  ///< Null for a multicast.
        SharedCall call;
        bool reliable = false;
        bool is_share_of_multicast = false;  ///< For a link of `returning_`.
    };

    CallResult send_to_one(const ObjectRecord& record, Link& link, SharedCall call, bool reliable,
                           const char*& refusal);
    CallResult send_to_all(const ObjectRecord& record, SharedCall call, bool reliable);
    /// Fills `returning_` with those who see the object again, but have no channel until the old one's close is acked.
    void find_returning(const ObjectRecord& record);
    CallResult wait(Waiting waiting);
    void add_waiting(Waiting waiting);
    /// Whether all of `recipients_` have room for a reliable call, once those who only hold up the rest are dropped.
    bool make_room(std::size_t bytes);
    Backlog& backlog_of(const Link& link);
    /// True if the call need wait no longer.
    bool deliver(const Waiting& waiting, bool is_last_chance);
    void drop_if(FunctionRef<bool(const Waiting&)> is_done);
    void enqueue(Link& link, Slot slot, const SharedCall& call, bool reliable);

    PackageMap& package_map_;
    RecordTable& records_;
    Links& links_;
    Interest& interest_;
    UpdatePacer& pacer_;
    BlobEncoder encoder_;
    std::vector<Waiting> waiting_;
    QueueLoad waiting_load_;
    std::vector<Link*> recipients_;
    std::vector<Link*> returning_;
    std::vector<Backlog> backlogs_;  ///< By link index.
    Seconds now_{0};                 ///< The game's time at the latest call.
};

}  // namespace sheaf::detail
