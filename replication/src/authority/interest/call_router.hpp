#pragma once

#include "authority/interest/backlog.hpp"
#include "authority/interest/interest.hpp"
#include "authority/interest/update_pacer.hpp"

#include <map>
#include <vector>

namespace sheaf::detail {

/// Queues the server's client and multicast RPCs on the channels that are to carry them. Who gets a call is decided at
/// the call, and nothing that happens later takes a reliable one back.
class CallRouter {
public:
    CallRouter(PackageMap& package_map, const ConnectionTable& connections, Interest& interest, UpdatePacer& pacer)
        : package_map_(package_map), connections_(connections), interest_(interest), pacer_(pacer) {}

    void add_connection(const ClientConnection& client);
    /// `target` is null for a multicast. An error is the reason for a refusal.
    Result<CallResult> send(Object& object, const Rpc& rpc, const void* arguments, Connection* target);

    /// A multicast that an actor makes during its spawn is deferred, so that the game can still place the actor before
    /// the recipients are chosen. It goes at the commit, at the actor's next call, or when anything in the actor ends.
    void send_deferred(const ActorRecord& actor);
    void send_all_deferred();
    bool has_deferred() const { return !deferred_.empty(); }

    // These retain the subobjects that queued calls need. Call each at once when a client may have lost one.
    void on_audience_changed(const ActorRecord& actor);
    void on_audience_changed(ClientConnection& client);
    /// The subobject was removed, or has a new visibility.
    void on_subobject_changed(const ObjectRecord& record);

private:
    struct Outgoing {
        const ObjectRecord* target = nullptr;
        SharedCall call;
        bool reliable = false;
    };

    CallResult defer(Outgoing outgoing);
    void find_recipients(const ObjectRecord& record);
    bool receives(const ObjectRecord& record, const ClientConnection& client) const;
    CallResult send_to_recipients(const Outgoing& outgoing);
    /// Whether all of `recipients_` have room for a reliable call, once those who only hold up the rest are dropped.
    bool make_room(std::size_t bytes);
    void enqueue(ClientConnection& client, const Outgoing& outgoing);

    PackageMap& package_map_;
    const ConnectionTable& connections_;
    Interest& interest_;
    UpdatePacer& pacer_;
    BlobEncoder encoder_;
    std::vector<ClientConnection*> recipients_;
    std::map<NetGuid, std::vector<Outgoing>> deferred_;  ///< By actor.
    QueueLoad deferred_load_;
    std::uint64_t last_retained_serial_ = 0;
    std::vector<Backlog> backlogs_;  ///< By connection index.
    Seconds now_{0};                 ///< The game's time at the latest call.
};

}  // namespace sheaf::detail
