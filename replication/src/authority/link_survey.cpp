#include "authority/link_survey.hpp"

#include "authority/interest.hpp"
#include "report/report_values.hpp"

#include <glm/geometric.hpp>

#include <array>
#include <cmath>
#include <sheaf/core/detail/net_view.hpp>

namespace sheaf::detail {
namespace {

// By the enumerators' values.
constexpr std::array surveyed_rules{"always", "owner_only", "distance", "group", "with_owner", "tied", "custom"};
constexpr std::array surveyed_conditions{"everyone", "owner_only", "skip_owner", "group_only"};

Value in_hundredths(double number) {
    return {std::round(number * 100) / 100};
}

Relevance relevance_of(const ActorRecord& record) {
    const Actor* actor = record.as_actor();
    return actor != nullptr ? actor->relevance() : Relevance::always();
}

Value::Record relevance_details(const Link& link, const ActorRecord& record) {
    const Relevance relevance = relevance_of(record);
    Value::Record details{{"rule", report::text(surveyed_rules.at(static_cast<std::size_t>(relevance.rule)))}};
    const Actor* actor = record.as_actor();
    if (actor == nullptr) return details;
    if (relevance.rule == Relevance::Rule::distance) {
        if (link.viewpoint)
            details.push_back({"distance", in_hundredths(glm::distance(actor->location.get(), *link.viewpoint))});
        details.push_back({"radius", in_hundredths(relevance.radius)});
    }
    if (relevance.rule == Relevance::Rule::group) details.push_back({"group", report::text(actor->group())});
    if (const ActorRecord* leader = record.leader()) details.push_back({"leader", report::guid(leader->guid)});
    if (actor->owning_connection() == &link.connection) details.push_back({"owned", {true}});
    return details;
}

void survey_condition(DecisionLog& log, const DecisionLog::Subject& subject, Visibility condition, Audience audience) {
    if (includes(audiences_of(condition), audience)) return log.clear(subject, "visible");
    const auto index = static_cast<std::size_t>(condition);
    log.set(subject, "hidden", index,
            [&] { return Value::Record{{"condition", report::text(surveyed_conditions.at(index))}}; });
}

void survey_conditions(DecisionLog& log, const ObjectRecord& record, Audience audience) {
    if (record.object == nullptr) return;
    if (record.was_ever_hidden) {
        survey_condition(log, {record.guid, "visibility"}, NetView(*record.object).visibility(), audience);
    }
    for (const Property& property : record.layout->properties) {
        if (property.visibility == Visibility::everyone) continue;
        survey_condition(log, {record.guid, "visibility", property.name}, property.visibility, audience);
    }
}

/// Empty if it waits for nothing.
std::string_view wait_of(Link& link, Slot slot) {
    const Channel& channel = link.channels[slot];
    const ActorRecord& actor = *channel.actor;
    if (channel.is_closing()) return "";
    if (channel.is_held) return "behind_close";

    const ChannelExtras* extras = link.channels.find_extras(slot);
    const PinnedBunch* pinned = extras != nullptr ? extras->pinned.get() : nullptr;
    if (channel.is_waiting && (channel.is_behind() || (extras != nullptr && extras->has_unsent_calls()))) {
        if (link.is_paused || link.connection.is_away()) return "paused";
        const bool is_deferred = pinned != nullptr && pinned->fragments.count() > 1 && !pinned->has_started &&
                                 link.channels.partial_bytes + pinned->bytes() > limits::partial_bytes;
        return is_deferred ? "behind_split" : "over_budget";
    }
    if (pinned != nullptr && pinned->version < actor.version_for[channel.audience]) return "behind_split";
    return actor.is_throttled && includes(actor.due_for, channel.audience) && channel.is_behind() ? "update_rate" : "";
}

bool lacks_target(const Link& link, const Object& target) {
    const Object* carrier = &target;
    while (carrier != nullptr && record_of(*carrier) == nullptr) carrier = carrier->outer();
    if (carrier == nullptr) return false;
    const ObjectRecord& record = *record_of(*carrier);
    if (const Channel* channel = link.channels.find_open(*record.actor)) {
        return !includes(record.audiences(), channel->audience) ||
               (!channel->was_sent && !target.net_guid().is_static());
    }
    // A placed actor is on the client without a channel, but is named only to one that may see it.
    return !target.net_guid().is_static() ||
           !(record.actor->is_untouched || link.channels.has_export(target.net_guid()));
}

}  // namespace

void survey_interest(DecisionLog& log, const Link& link, const ActorRecord& actor) {
    const DecisionLog::Subject subject{actor.guid, "relevance"};
    const auto no_details = [] { return Value::Record{}; };
    if (actor.world != 0 && !link.is_in_world) return log.set(subject, "not_in_world", 0, no_details);
    if (actor.is_untouched) return log.set(subject, "untouched", 0, no_details);

    const Channel* channel = link.channels.find_open(actor);
    const std::uint64_t rule = static_cast<std::uint64_t>(relevance_of(actor).rule);
    // Gaining a viewpoint changes the reason for being out of range.
    const bool is_blind =
        channel == nullptr && relevance_of(actor).rule == Relevance::Rule::distance && !link.viewpoint;
    log.set(subject, channel != nullptr ? "relevant" : "not_relevant", is_blind ? surveyed_rules.size() : rule,
            [&] { return relevance_details(link, actor); });
    if (channel == nullptr || !actor.has_conditions) return;
    survey_conditions(log, actor, channel->audience);
    for (const auto& subobject : actor.subobjects) survey_conditions(log, *subobject, channel->audience);
}

void survey_schedule(DecisionLog& log, Link& link, const ActorRecord& actor) {
    const DecisionLog::Subject subject{actor.guid, "schedule"};
    const std::optional<Slot> slot = actor.observers.slot_on(link.index);
    const std::string_view wait = slot && actor.world <= link.channels.loaded_world() ? wait_of(link, *slot) : "";
    if (wait.empty()) return log.clear(subject, "clear");
    log.set(subject, wait, 0, [&] {
        if (wait == "update_rate") return Value::Record{{"interval", {actor.update_interval.count()}}};
        if (wait != "over_budget") return Value::Record{};
        return Value::Record{{"budget", report::natural(static_cast<std::uint64_t>(link.budget.current_rate()))},
                             {"priority", in_hundredths(actor.priority)},
                             {"waiting", report::natural(link.channels.updates.size() + link.channels.bulk.size())}};
    });
}

void survey_reference(DecisionLog& log, const Link& link, ReferrerIndex::Referrer referrer, const Object& target) {
    const auto& holder = static_cast<const ObjectRecord&>(*referrer.holder);
    const Channel* channel = link.channels.find_open(*holder.actor);
    if (channel == nullptr || !includes(holder.audiences_of_property(referrer.property), channel->audience)) return;
    if (lacks_target(link, target)) log.set_pending(referrer, target.net_guid());
}

}  // namespace sheaf::detail
