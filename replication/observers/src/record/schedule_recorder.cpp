#include "record/schedule_recorder.hpp"

#include "json/report_values.hpp"
#include "trace/decision.hpp"

#include <sheaf/core/detail/smoothing_feed.hpp>

#include <algorithm>
#include <utility>

namespace sheaf::detail {
namespace {

Value::Record rate_details(const AuthorityView& view, const ClientConnection& client, ChannelSlot channel) {
    const ChannelRates::Rate* rate = client.rates.find(channel);
    if (rate == nullptr || !rate->is_held)
        return {{"interval", {client.channels.actor(channel).layout->update_interval.count()}}};
    return {{"interval", {server_tick_interval(view.engine).count() * rate->ticks_between}},
            {"band", report::natural(rate->band)}};
}

/// The other actors that must reach the client at once with this one.
Value::Record tie_details(const ClientConnection& client, ChannelSlot channel) {
    constexpr std::size_t most_listed = 16;
    const ActorRecord& actor = client.channels.actor(channel);
    Value::List others;
    const auto add = [&](NetGuid guid) {
        if (guid != actor.guid && others.size() < most_listed) others.push_back(report::guid(guid));
    };
    const ReliableBunch* bunch = client.queues.find_bunch(channel);
    if (bunch != nullptr && bunch->joint) {
        for (const ChannelSlot each : bunch->joint->channels) add(client.channels.actor(each).guid);
        return {{"with", {std::move(others)}}, {"joint", report::natural(bunch->joint->tag.id)}};
    }
    if (const ChannelTies::TiedSet* set = client.ties.find(actor)) {
        for (const auto& [guid, member] : set->members) add(guid);
        const auto is_held = [&](const auto& each) { return client.is_held_in_view(*each.second.actor); };
        if (std::ranges::any_of(set->members, is_held))
            return {{"with", {std::move(others)}}, {"loading_level", {true}}};
    }
    return {{"with", {std::move(others)}}};
}

}  // namespace

void ScheduleRecorder::update() {
    budget_priority_.reset();
    list_changed();
    if (watched_.empty()) return;
    std::swap(watched_, due_);
    std::ranges::sort(due_);
    due_.erase(std::ranges::unique(due_).begin(), due_.end());
    for (const ActorId actor : due_) consider(actor);
    due_.clear();
}

void ScheduleRecorder::list_changed() {
    const auto watch_channel = [&](ChannelSlot channel) {
        if (!client_.channels[channel].is_free()) watched_.push_back(client_.channels[channel].actor);
    };
    const bool has_waiting = client_.schedule.waiting_count() > 0;
    if (std::exchange(had_waiting_, has_waiting) || has_waiting)
        waiting_.follow(client_.schedule.waiting(), watch_channel);
    for (const ChannelSlot channel : client_.rates.held()) watch_channel(channel);

    const bool is_paused = client_.schedule.is_paused() || client_.player.is_away();
    if (std::exchange(was_paused_, is_paused) != is_paused) {
        for (const auto& [actor, wait] : waits_) watched_.push_back(actor);
    }
    for (const ChannelTies::TiedSet& set : client_.ties.sets()) {
        if (set.progress != ChannelTies::TiedSet::Progress::blocked) continue;
        for (const auto& [guid, member] : set.members) {
            if (member.actor->guid == guid) watch(*member.actor);
        }
    }
}

void ScheduleRecorder::consider(ActorId id) {
    const ActorRecord& actor = view_.records[id];
    if (actor.is_destroyed()) {
        waits_.erase(id);
        return;
    }
    const std::optional<ChannelSlot> channel = client_.channels.find(actor);
    Wait now{actor.guid};
    if (channel) {
        const ReliableBunch* bunch = client_.queues.find_bunch(*channel);
        if (actor.world <= client_.channels.loaded_world())
            now.state = wait_of(client_, *channel, view_.pacer.held_for(actor));
        if (now.state == "tied" && bunch != nullptr && bunch->joint) now.joint = bunch->joint->tag.id;
        const bool awaits_turn = (now.state == "over_budget" || now.state == "paused") && client_.is_behind(*channel);
        if (bunch != nullptr || (!awaits_turn && (!now.state.empty() || client_.schedule.is_waiting(*channel))))
            watch(actor);
    }

    if (!channel || now.state.empty()) {
        if (!waits_.empty() && waits_.erase(actor.id) > 0)
            out_.write(client_, actor.id, actor.guid, {.about = "schedule", .state = "clear", .clears = true});
        return;
    }
    const Wait last = std::exchange(waits_[actor.id], now);
    if (last.actor != now.actor || last.state != now.state || last.joint != now.joint) record(actor, *channel, now);
}

void ScheduleRecorder::record(const ActorRecord& actor, ChannelSlot channel, const Wait& wait) {
    Decision decision{.about = "schedule", .state = wait.state, .variant = wait.joint};
    if (wait.state == "update_rate") decision.details = out_.tape_of(rate_details(view_, client_, channel));
    if (wait.state == "tied") decision.details = out_.tape_of(tie_details(client_, channel));
    if (wait.state == "over_budget") {
        const float priority = actor.layout->priority;
        if (std::exchange(budget_priority_, priority) != priority) {
            const auto budget = static_cast<std::uint64_t>(client_.schedule.budget().current_rate());
            budget_details_ = out_.tape_of({{"budget", report::natural(budget)},
                                            {"priority", in_hundredths(priority)},
                                            {"waiting", report::natural(client_.schedule.waiting_count())}});
        }
        decision.details = budget_details_;
    }
    out_.write(client_, actor.id, actor.guid, decision);
}

}  // namespace sheaf::detail
