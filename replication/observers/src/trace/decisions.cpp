#include "trace/decisions.hpp"

#include "json/report_values.hpp"

#include <glm/geometric.hpp>

#include <array>
#include <cmath>

namespace sheaf::detail {
namespace {

/// By `Visibility`.
constexpr std::array condition_names{"everyone", "owner_only", "skip_owner", "group_only"};

Value in_hundredths(double number) {
    return {std::round(number * 100) / 100};
}

Value::Record relevance_details(const AuthorityView& view, const ClientConnection& client, const ActorRecord& record) {
    const Relevance relevance = relevance_of(record);
    Value::Record details{{"rule", report::text(traits_of(relevance.rule).name)}};
    const Actor* actor = record.as_actor();
    if (actor == nullptr) return details;

    if (tracking_of(record) == Tracking::grid) {
        if (const std::optional<Vec3>& viewpoint = view.interest.viewer(client).viewpoint)
            details.push_back({"distance", in_hundredths(glm::distance(actor->location.get(), *viewpoint))});
        details.push_back({"radius", in_hundredths(relevance.radius)});
    }
    if (relevance.rule == Relevance::Rule::group) details.push_back({"group", report::text(actor->group())});
    if (const ActorRecord* leader = view.interest.indexed_leader(record))
        details.push_back({"leader", report::guid(leader->guid)});
    if (actor->owning_connection() == &client.player) details.push_back({"owned", {true}});
    return details;
}

void trace_condition(DecisionLog& log, const DecisionLog::Subject& subject, Visibility condition, Audience audience) {
    if (includes(audiences_of(condition), audience)) return log.clear(subject, "visible");
    const auto index = static_cast<std::size_t>(condition);
    log.set(subject, "hidden", index,
            [&] { return Value::Record{{"condition", report::text(condition_names.at(index))}}; });
}

void trace_conditions(DecisionLog& log, const ObjectRecord& record, Audience audience) {
    if (record.object == nullptr) return;
    if (record.was_ever_hidden) {
        trace_condition(log, {record.guid, "visibility"}, NetView(*record.object).visibility(), audience);
    }
    for (const Property& property : record.layout->properties) {
        if (property.visibility == Visibility::everyone) continue;
        trace_condition(log, {record.guid, "visibility", property.name}, property.visibility, audience);
    }
}

bool lacks_target(const ClientConnection& client, const Object& target) {
    const ObjectRecord* record = nearest_record(&target);
    if (record == nullptr) return false;
    if (const std::optional<ChannelSlot> channel = client.channels.find_open(*record->actor)) {
        return !includes(record->audiences(), client.channels[*channel].audience) ||
               (!client.was_sent(*channel) && !target.net_guid().is_static());
    }
    // A placed actor is on the client without a channel, but is named only to a client that may see it.
    return !target.net_guid().is_static() ||
           !(record->actor->is_untouched || client.baselines.has_export(target.net_guid()));
}

}  // namespace

void trace_relevance(DecisionLog& log, const AuthorityView& view, const ClientConnection& client,
                     const ActorRecord& actor) {
    const DecisionLog::Subject subject{actor.guid, "relevance"};
    const Viewer& viewer = view.interest.viewer(client);
    const auto no_details = [] { return Value::Record{}; };
    if (actor.world != 0 && !viewer.is_in_world) return log.set(subject, "not_in_world", 0, no_details);
    if (actor.is_untouched) return log.set(subject, "untouched", 0, no_details);

    const std::optional<ChannelSlot> channel = client.channels.find_open(actor);
    // Gaining a viewpoint changes the reason for being out of range, so it counts as a new decision.
    const bool lacks_viewpoint = !channel && tracking_of(actor) == Tracking::grid && !viewer.viewpoint;
    const std::uint64_t variant =
        lacks_viewpoint ? ~std::uint64_t{0} : static_cast<std::uint64_t>(relevance_of(actor).rule);
    log.set(subject, channel ? "relevant" : "not_relevant", variant,
            [&] { return relevance_details(view, client, actor); });

    if (!channel || !actor.has_conditions) return;
    const Audience audience = client.channels[*channel].audience;
    trace_conditions(log, actor, audience);
    for (const auto& subobject : actor.subobjects()) trace_conditions(log, *subobject, audience);
}

void trace_schedule(DecisionLog& log, const AuthorityView& view, const ClientConnection& client,
                    const ActorRecord& actor) {
    const DecisionLog::Subject subject{actor.guid, "schedule"};
    const std::optional<ChannelSlot> channel = client.channels.find(actor);
    const bool has_world = actor.world <= client.channels.loaded_world();
    const std::string_view wait = channel && has_world ? wait_of(client, *channel, view.pacer.held_for(actor)) : "";
    if (wait.empty()) return log.clear(subject, "clear");

    log.set(subject, wait, 0, [&] {
        if (wait == "update_rate") return Value::Record{{"interval", {actor.layout->update_interval.count()}}};
        if (wait != "over_budget") return Value::Record{};
        const auto budget = static_cast<std::uint64_t>(client.schedule.budget().current_rate());
        return Value::Record{{"budget", report::natural(budget)},
                             {"priority", in_hundredths(actor.layout->priority)},
                             {"waiting", report::natural(client.schedule.waiting_count())}};
    });
}

void trace_reference(DecisionLog& log, const ClientConnection& client, ReferrerIndex::Referrer referrer,
                     const Object& target) {
    const auto& holder = static_cast<const ObjectRecord&>(*referrer.holder);
    const std::optional<ChannelSlot> channel = client.channels.find_open(*holder.actor);
    if (!channel || !includes(holder.audiences_of_property(referrer.property), client.channels[*channel].audience))
        return;
    if (lacks_target(client, target)) log.set_pending(referrer, target.net_guid());
}

}  // namespace sheaf::detail
