#pragma once

#include "authority/interest.hpp"
#include "authority/update_pacer.hpp"
#include "reliable/backlog.hpp"

#include <sheaf/replication/detail/authority.hpp>

#include <map>
#include <vector>

namespace sheaf::detail {

/// Hands the server's client and multicast RPCs to the channels that are to carry them. Who gets a call is decided
/// at the call, and nothing that happens later takes a reliable one back.
class OutgoingCalls {
public:
    OutgoingCalls(PackageMap& package_map, Links& links, Interest& interest, UpdatePacer& pacer)
        : package_map_(package_map), links_(links), interest_(interest), pacer_(pacer) {}

    /// On a refusal, `refusal` says why.
    CallResult send(Object& object, const Rpc& rpc, const void* arguments, Connection* target, const char*& refusal);

    /// A multicast that an actor makes as it is spawned waits until the game has had its chance to place the actor: for
    /// the commit, or until the actor's next call or the first end of anything in it.
    void send_deferred(const ActorRecord& actor);
    void send_all_deferred();
    bool has_deferred() const { return !deferred_.empty(); }

    // These keep the subobjects that unacked calls need. Each is called at once when a client may have lost one.
    void note_audience_change(const ActorRecord& actor);
    void note_audience_change(Link& link);
    /// The subobject was removed, or has a new visibility.
    void note_subobject_change(const ObjectRecord& record);

    void forget_link(const Link& link) { backlog_of(link) = {}; }

private:
    struct Deferred {
        const ObjectRecord* target = nullptr;
        SharedCall call;
        bool reliable = false;
    };

    CallResult defer(Deferred deferred);
    void find_recipients(const ObjectRecord& record);
    bool receives(const ObjectRecord& record, const Link& link) const;
    bool can_take_unreliable(const ActorRecord& actor, const Link& link) const;
    CallResult send_to_recipients(const ObjectRecord& record, const SharedCall& call, bool reliable);
    /// Whether all of `recipients_` have room for a reliable call, once those who only hold up the rest are dropped.
    bool make_room(std::size_t bytes);
    Backlog& backlog_of(const Link& link);
    void enqueue(Link& link, const ObjectRecord& record, const SharedCall& call, bool reliable);

    PackageMap& package_map_;
    Links& links_;
    Interest& interest_;
    UpdatePacer& pacer_;
    BlobEncoder encoder_;
    std::vector<Link*> recipients_;
    std::map<NetGuid, std::vector<Deferred>> deferred_;  ///< By actor.
    QueueLoad deferred_load_;
    std::uint64_t last_parting_serial_ = 0;
    std::vector<Backlog> backlogs_;  ///< By link index.
    Seconds now_{0};                 ///< The game's time at the latest call.
};

}  // namespace sheaf::detail
