#pragma once

#include "proxy/apply/replica.hpp"
#include "proxy/notify/call_copies.hpp"
#include "proxy/notify/pending_moves.hpp"
#include "proxy/notify/step.hpp"
#include "proxy/notify/view_time_queue.hpp"
#include "wire/bunch_codec.hpp"

#include <sheaf/replication/detail/observer.hpp>
#include <sheaf/replication/export.hpp>

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace sheaf::detail {

/// Queues a packet's callbacks, and runs them once all of the packet is applied, so that each sees the whole update:
///
/// 1. What the update removes is taken off its outer's list, so that no callback counts it.
/// 2. Objects begin, and subobjects end, in the server's order. Moves are announced.
/// 3. Notifications and calls run.
/// 4. Actors end.
/// 5. `on_ready` callbacks run, and answers to requests are delivered.
///
/// An object's calls must run before its end. If a begin in the same actor has to wait for that end, as when a weapon
/// is holstered, removed and replaced, the actor's calls up to that one run in step 2. Otherwise the end follows
/// step 3. Early calls stop short of one whose target replaces a subsystem that has yet to end, since the server made
/// that call, and all after it, when the object had already ended. A subsystem that has moved in replaces none: it has
/// lived elsewhere, and may have been called there, while the one whose place it takes was still running.
class SHEAF_REPLICATION_API DeferredCallbacks {
public:
    DeferredCallbacks(Engine& engine, GuidTable& guids, ReplicaWriter& writer, Notifications& notifications,
                      ProxyObserver& observer)
        : engine_(engine), guids_(guids), writer_(writer), notifications_(notifications), observer_(observer) {}

    // These two are called in the server's order.
    void created(Object& object) { steps_.push_back({AnchorPtr::of(&object), ++last_serial_}); }
    void removed(Object& subobject, EndPlayReason reason) {
        steps_.push_back({AnchorPtr::of(&subobject), ++last_serial_, reason});
    }
    /// The object ends because its channel has closed.
    void closed(Object& object, EndPlayReason reason) {
        closings_.push_back({AnchorPtr::of(&object), ++last_serial_, reason});
    }
    /// See `PendingMoves::claim`.
    void claimed(Object& subobject) {
        moves_.claim(subobject, ++last_serial_);
        has_moved_since_wait_ = !waiting_.empty();
    }
    /// An object that is new to this client has got into its outer by a move.
    void moved_in(const Object& subobject) { moved_in_.insert(&subobject); }
    PendingMoves& moves() { return moves_; }
    CallCopies& copies() { return copies_; }
    /// A default subobject that is set aside gets its defaults back, once its calls have run.
    void hidden(Object& subobject) { hidden_.push_back(AnchorPtr::of(&subobject)); }
    void ownership_changed(Object& actor) { ownership_changes_.push_back(AnchorPtr::of(&actor)); }
    /// Only calls that are `in_order` run early for the sake of a later one.
    /// `head` is that of the channel that carried the call, if the target may have moved to another.
    void call(Object& target, Call call, bool in_order = true, const Object* head = nullptr);
    void left_relevance(Object& actor) { left_relevance_.push_back(AnchorPtr::of(&actor)); }
    /// Whether the actor stays until the view time if this update destroys it. Ask once its calls are queued.
    [[nodiscard]] bool lingers(const Object& object) const;

    /// An error says what is wrong with one of the calls. All other callbacks still run.
    Result<> run();

    /// Runs the calls and ends that have waited for the view time, either those that are due or all.
    Result<> run_waiting(bool only_due);
    /// Frees the actors that this has ended, and notifies the references to them, since no packet may follow.
    void free_lingering();
    [[nodiscard]] bool has_waiting() const { return !waiting_.empty(); }
    [[nodiscard]] bool has_waiting_inside(const Object& object) const { return waiting_.has_any_inside(object); }

private:
    struct QueuedCall {
        AnchorPtr target;
        Call call;
        bool in_order = true;
        const Object* head = nullptr;
    };
    /// What the update holds for an object and for all inside it. Each is a position plus one, or zero for none.
    struct Pending {
        std::size_t last_begin = 0;  ///< In `steps_`.
        std::vector<std::size_t> unordered_calls{};
        /// The last ordered call of each channel that it has calls from, by that channel's head.
        std::vector<std::pair<const Object*, std::size_t>> last_calls{};
        // Of an actor.
        std::vector<std::size_t> calls{};
        std::size_t calls_run = 0;
        bool has_late_end = false;

        bool has_calls() const { return !last_calls.empty() || !unordered_calls.empty(); }
    };

    /// Makes the steps agree with the update's moves. An update without any skips it.
    void resolve_moves();
    bool has_ends() const;
    void index_pending();
    void unlist(const Step& step);
    void run_steps();
    void run_step(std::size_t index);
    void run_calls_of(const Object& object);
    /// Before an end in another actor makes the calls of this one run early: runs its remaining steps, so that those
    /// calls need not begin their targets out of the server's order.
    void run_steps_of_sender(const Object& head);
    /// Whether the object is in the actor of `head`, and cannot begin until a subsystem there has ended.
    bool waits_for_predecessor(const Object* object, const Object& head) const;
    /// A subsystem joins its collection only after those that it replaces have left.
    void end_predecessors(const Object& object);
    void start_all();
    /// Begins an object ahead of its turn, after a subsystem's predecessors.
    void start_early(Object& object);
    void start_outers_early(const Object& object);
    void run_call(QueuedCall& pending);
    void invoke(Object& target, const Call& call);
    /// Takes out of `closings_` the destroyed actors that stay until the view time.
    std::vector<Step> take_lingering();
    /// Runs the calls that wait for the view time and may concern the object, which is about to end or be hidden.
    void run_waiting_before_end(const Object& object);
    void end(const Step& step);
    void follow_targets();
    void notify();
    void notify_inside(const Object& object);

    Engine& engine_;
    GuidTable& guids_;
    ReplicaWriter& writer_;
    Notifications& notifications_;
    ProxyObserver& observer_;
    Result<> status_;

    std::vector<Step> steps_;
    std::vector<Step> closings_;
    std::vector<AnchorPtr> hidden_;
    std::vector<AnchorPtr> ownership_changes_;
    std::vector<QueuedCall> calls_;
    std::vector<AnchorPtr> left_relevance_;
    PendingMoves moves_;
    std::unordered_set<const Object*> moved_in_;
    CallCopies copies_{writer_};
    ViewTimeQueue waiting_;
    /// The heads of the channels that have brought an `at_view_time` call in this update.
    std::unordered_set<const Object*> called_at_view_time_;
    /// The target of a waiting call may be in another actor by now.
    bool has_moved_since_wait_ = false;
    bool has_ended_lingering_ = false;
    std::uint64_t last_serial_ = 0;

    /// Filled only if something ends.
    std::unordered_map<const Object*, Pending> pending_;
    /// The places in `steps_` of each actor that carries a call on an object in another.
    std::unordered_map<const Object*, std::vector<std::size_t>> steps_by_sender_;
    bool is_running_sender_ = false;
    std::vector<Object*> starting_;
    std::vector<Step> late_ends_;
};

}  // namespace sheaf::detail
