#pragma once

#include "proxy/apply/replica.hpp"
#include "proxy/notify/pending_moves.hpp"
#include "wire/bunch_codec.hpp"

#include <sheaf/replication/detail/observer.hpp>
#include <sheaf/replication/export.hpp>

#include <optional>
#include <string>
#include <unordered_map>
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
/// step 3.
class SHEAF_REPLICATION_API DeferredCallbacks {
public:
    DeferredCallbacks(Engine& engine, GuidTable& guids, ReplicaWriter& writer, Notifications& notifications,
                      ProxyObserver& observer)
        : engine_(engine), guids_(guids), writer_(writer), notifications_(notifications), observer_(observer) {}

    // These two are called in the server's order.
    void created(Object& object) { steps_.push_back({AnchorPtr::of(&object), ++last_order_}); }
    void removed(Object& subobject, EndPlayReason reason) {
        steps_.push_back({AnchorPtr::of(&subobject), ++last_order_, reason});
    }
    /// The object ends because its channel has closed.
    void closed(Object& object, EndPlayReason reason) {
        closings_.push_back({AnchorPtr::of(&object), ++last_order_, reason});
    }
    /// These four are as in `PendingMoves`.
    void claimed(Object& subobject) { moves_.claim(subobject, ++last_order_); }
    void passing(Object& subobject) { moves_.note_passing(subobject); }
    void closing(const Object& subobject) { moves_.note_closing(subobject); }
    void destroyed_elsewhere(Object& subobject) { moves_.note_destroyed(subobject); }
    /// A channel other than the object's own has a copy of it, for the sake of calls. If the object leaves its own in
    /// this update, then that copy is the newer, and the calls must find its values.
    void passed(Object& subobject, std::span<const Field> values) {
        passed_.emplace_back(&subobject, std::vector(values.begin(), values.end()));
    }
    /// A default subobject that is set aside gets its defaults back, once its calls have run.
    void hidden(Object& subobject) { hidden_.push_back(AnchorPtr::of(&subobject)); }
    void ownership_changed(Object& actor) { ownership_changes_.push_back(AnchorPtr::of(&actor)); }
    /// Only calls that are `in_order` run early for the sake of a later one.
    /// `head` is that of the channel that carried the call, if the target may have moved to another.
    void call(Object& target, Call call, bool in_order = true, const Object* head = nullptr) {
        calls_.push_back({AnchorPtr::of(&target), std::move(call), in_order, head});
    }
    void left_relevance(Object& actor) { left_relevance_.push_back(AnchorPtr::of(&actor)); }

    /// An error says what is wrong with one of the calls. All other callbacks still run.
    Result<> run();

private:
    struct QueuedCall {
        AnchorPtr target;
        Call call;
        bool in_order = true;
        const Object* head = nullptr;
    };
    struct Step {
        AnchorPtr object;
        std::uint64_t order = 0;
        std::optional<EndPlayReason> end{};  ///< Nothing for a begin.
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

    /// Drops the steps that moves have cancelled, and adds those for strays.
    void revise_steps_for_moves();
    /// A stray subsystem ends as another of its class joins, which must not be before its calls have run.
    void end_before_successors(std::size_t first_stray);
    /// An object that passed through two actors may get inners from the second after the first has removed it.
    void end_after_inners_begin();
    /// An actor's calls may run among its steps. If one's target has moved, the actor that has it now should begin
    /// first.
    void put_senders_of_moved_calls_last();
    void index_pending();
    void unlist(const Step& step);
    void run_steps();
    void run_calls_of(const Object& object);
    void start_all();
    /// Begins an object ahead of its turn, after a subsystem's predecessors.
    void start_early(Object& object);
    void start_outers_early(const Object& object);
    void run_call(QueuedCall& pending);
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
    std::vector<std::pair<Object*, std::vector<Field>>> passed_;
    std::uint64_t last_order_ = 0;

    /// Filled only if something ends.
    std::unordered_map<const Object*, Pending> pending_;
    std::vector<Object*> starting_;
    std::vector<Step> late_ends_;
};

}  // namespace sheaf::detail
