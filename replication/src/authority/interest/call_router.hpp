#pragma once

#include "authority/interest/backlog.hpp"
#include "authority/interest/interest.hpp"
#include "authority/interest/update_pacer.hpp"

#include <sheaf/replication/detail/observer.hpp>

#include <map>
#include <vector>

namespace sheaf::detail {

/// Queues the server's client and multicast RPCs on the channels that are to carry them. Who gets a call is decided at
/// the call, and nothing that happens later takes a reliable one back.
class SHEAF_REPLICATION_API CallRouter {
public:
    CallRouter(PackageMap& package_map, RecordTable& records, const ConnectionTable& connections,
               RecentMulticasts& multicasts, Interest& interest, UpdatePacer& pacer,
               const AuthorityObservers& observers)
        : package_map_(package_map),
          records_(records),
          connections_(connections),
          multicasts_(multicasts),
          interest_(interest),
          pacer_(pacer),
          observers_(observers) {}

    void add_connection(const ClientConnection& client);
    /// `target` is null for a multicast. An error is the reason for a refusal.
    Result<CallResult> send(Object& object, const Rpc& rpc, const void* arguments, Connection* target,
                            bool is_hint = false);
    /// Queues a `Call::is_hint`, but opens no channel for it. Returns whether it has.
    bool send_hint(Object& actor, const Rpc& rpc, const void* arguments, ClientConnection& client);

    /// Where a request's answer goes.
    struct AnswerPlace {
        ChannelSlot channel = 0;
        NetGuid target;
    };
    /// Call it before the request's handler. The answer then arrives even if that removes, hides or moves its target.
    Result<AnswerPlace> reserve_answer(const ObjectRecord& target, ClientConnection& client);
    void send_answer(const AnswerPlace& place, ClientConnection& client, const Object& target, const Rpc& request,
                     void* answer);

    /// A multicast that an actor makes during its spawn is deferred, so that the game can still place the actor before
    /// the recipients are chosen. It goes at the commit, at the actor's next call, or when anything in the actor ends.
    void send_deferred(const ActorRecord& actor);
    void send_all_deferred();
    bool has_deferred() const { return !deferred_.empty(); }

    /// Visits every call that may yet be sent, some of them more than once.
    void for_each_call(FunctionRef<void(const SharedCall&)> visit) const;

    /// Once a commit, after the acks: drops the shared multicasts that every client has.
    void forget_acked_multicasts();
    /// The shared reliable multicasts that may not have reached the client yet.
    QueueLoad unacked_multicasts(const ClientConnection& client) const;
    /// Moves those into the client's own queues.
    void queue_unacked_multicasts(ClientConnection& client) const;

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

    [[nodiscard]] SharedCall share(Call call, const Class& type) const;
    CallResult defer(Outgoing outgoing);
    /// With `may_refuse` false, even a full queue takes it.
    CallResult multicast(const Outgoing& outgoing, bool may_refuse);
    /// Lists the recipients whose own queues must carry the call. Returns whether any other gets it with the actor's
    /// shared update, which takes `may_share`.
    bool find_recipients(const Outgoing& outgoing, bool may_share);
    bool receives(const ObjectRecord& record, const ClientConnection& client) const;
    /// Drops the recipients that an unreliable call skips. Returns false if the call is to be refused as `full`.
    bool admit(const Outgoing& outgoing);
    /// Takes the actor's channels off their shared baselines, where those are older than `version`.
    void unshare_multicasts(const ActorRecord& actor, Version version = unversioned) const;
    void check_queue_lengths();
    /// Whether all of `recipients_` have room for a reliable call, once those who only hold up the rest are dropped.
    bool make_room(std::size_t bytes);
    void enqueue(ClientConnection& client, const Outgoing& outgoing);
    /// Notes that the client gets the present call, or the reason why it is dropped.
    void note_recipient(const ClientConnection& client, std::string_view dropped = {});
    /// Tells the observers of the call and its noted recipients, and returns `result`.
    CallResult report(const ObjectRecord& target, std::size_t rpc, const ClientConnection* only, CallResult result,
                      bool is_shared = false);

    PackageMap& package_map_;
    RecordTable& records_;
    const ConnectionTable& connections_;
    RecentMulticasts& multicasts_;
    Interest& interest_;
    UpdatePacer& pacer_;
    const AuthorityObservers& observers_;
    BlobEncoder encoder_;
    std::vector<ClientConnection*> recipients_;
    std::vector<CallRecipient> noted_;                   ///< For `report`. It stays empty while nothing observes.
    std::map<NetGuid, std::vector<Outgoing>> deferred_;  ///< By actor.
    QueueLoad deferred_load_;
    /// While a queue is this long, no multicast is shared, so that the queues alone decide when a call is `full`.
    bool has_long_queue_ = false;
    std::uint64_t last_retained_serial_ = 0;
    std::vector<Backlog> backlogs_;  ///< By connection index.
    Seconds now_{0};                 ///< The game's time at the latest call.
};

}  // namespace sheaf::detail
