#pragma once

#include "proxy/replica.hpp"
#include "wire/bunch_codec.hpp"

#include <sheaf/replication/detail/trace_record.hpp>

#include <string>
#include <vector>

namespace sheaf::detail {

/// The callbacks that a packet owes. They run once all of it is applied, so that each sees the whole update.
class Arrivals {
public:
    Arrivals(Engine& engine, GuidTable& guids, ReplicaWriter& writer, TraceSink* trace)
        : engine_(engine), guids_(guids), writer_(writer), trace_(trace) {}

    void created(Object& object) { created_.push_back(AnchorPtr::of(&object)); }
    void ownership_changed(Object& actor) { changed_hands_.push_back(AnchorPtr::of(&actor)); }
    void call(Object& target, Call call) { calls_.push_back({AnchorPtr::of(&target), std::move(call)}); }
    void left_relevance(Object& actor) { left_.push_back(AnchorPtr::of(&actor)); }
    void remove(Object& object, EndPlayReason reason) { removals_.push_back({AnchorPtr::of(&object), reason}); }

    /// Creation and begin of play, notifications, calls, then deletions. Gives what is wrong with a call, or nothing.
    std::string run(std::uint64_t tick);

private:
    struct PendingCall {
        AnchorPtr target;
        Call call;
    };
    struct Removal {
        AnchorPtr object;
        EndPlayReason reason = EndPlayReason::destroyed;
    };

    void start_created();
    /// How many calls must run before a new subsystem may take the place of an older one of its class.
    std::size_t calls_through_predecessor(const Object* newcomer) const;
    void start_all(std::vector<AnchorPtr>& objects);
    void run_call(PendingCall& pending);
    void follow_targets();
    void report_destroyed(const Object& object, bool is_outermost) const;
    void report(std::string_view event, const Object& object) const;

    Engine& engine_;
    GuidTable& guids_;
    ReplicaWriter& writer_;
    TraceSink* trace_;
    std::uint64_t tick_ = 0;
    std::string problem_;

    std::vector<AnchorPtr> created_;
    std::vector<AnchorPtr> changed_hands_;
    std::vector<PendingCall> calls_;
    std::vector<AnchorPtr> left_;
    std::vector<Removal> removals_;
};

}  // namespace sheaf::detail
