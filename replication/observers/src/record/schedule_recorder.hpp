#pragma once

#include "record/decision_writer.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// Notes what one client's pending changes wait for.
///
/// A client that is over its budget may have thousands of channels waiting for their turn, for many ticks. Those are
/// looked at only as they begin and end that wait. The few that wait for anything else are looked at after each send.
class ScheduleRecorder {
public:
    ScheduleRecorder(const ClientConnection& client, const AuthorityView& view, DecisionWriter& out)
        : client_(client), view_(view), out_(out) {}

    /// Has the next `update` look at the actor.
    void watch(const ActorRecord& actor) { watched_.push_back(actor.id); }
    /// After a send, for those that it watches and those that the client's schedule, ties or rates have begun to hold
    /// back.
    void update();
    /// After `update`, for an actor that may wait for another reason.
    void consider(ActorId id);

private:
    struct Wait {
        NetGuid actor;
        std::string_view state{};
        std::uint64_t joint = 0;
    };

    void list_changed();
    void record(const ActorRecord& actor, ChannelSlot channel, const Wait& wait);

    const ClientConnection& client_;
    const AuthorityView& view_;
    DecisionWriter& out_;
    std::unordered_map<ActorId, Wait> waits_;
    std::vector<ActorId> watched_;
    std::vector<ActorId> due_;

    // As of the last send.
    ChannelFlags waiting_;
    bool had_waiting_ = false;
    bool was_paused_ = false;
    /// The details of this send's last `over_budget`, which depend only on the actor's priority.
    std::optional<float> budget_priority_;
    std::string budget_details_;
};

}  // namespace sheaf::detail
