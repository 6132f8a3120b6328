#include "trace/decisions.hpp"

#include "json/report_values.hpp"

#include <sheaf/core/detail/connection_access.hpp>
#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/detail/world_access.hpp>

#include <array>
#include <bit>
#include <cmath>

namespace sheaf::detail {
namespace {

/// By `Visibility`.
constexpr std::array condition_names{"everyone", "owner_only", "skip_owner", "group_only"};

Value in_hundredths(double number) {
    return {std::round(number * 100) / 100};
}

/// The kind is null if no actor has ever had such a group, since a rule holds only a hash of its name.
Value describe_group(const Actor& actor, std::uint32_t kind_key, const Connection& player) {
    const std::optional<std::size_t> kind = find_group_kind(actor.engine(), kind_key);
    const std::span<const std::string> groups = ActorAccess::groups(actor);
    const std::string name = kind && *kind < groups.size() ? groups[*kind] : std::string();
    return {Value::Record{{"kind", kind ? Value{group_kind_name(actor.engine(), *kind)} : Value{}},
                          {"group", {name}},
                          {"member", {ConnectionAccess::is_any_in_group(player, name)}}}};
}

Value describe_alternatives(const Actor& actor, const Relevance& relevance, const Connection& player) {
    Value::List alternatives;
    for (const RelevanceTerm& term : relevance.terms.all()) {
        Value::Record needs;
        if (term.radius > 0) needs.push_back({"radius", in_hundredths(term.radius)});
        Value::List groups;
        for (const std::uint32_t key : term.groups) {
            if (key != 0) groups.push_back(describe_group(actor, key, player));
        }
        if (!groups.empty()) needs.push_back({"groups", {std::move(groups)}});
        if (term.with_owner) needs.push_back({"with_owner", {true}});
        if (term.custom) needs.push_back({"custom", {true}});
        alternatives.push_back({std::move(needs)});
    }
    return {std::move(alternatives)};
}

bool has_radius(const Relevance& relevance) {
    return relevance.rule == Relevance::Rule::distance ||
           (relevance.rule == Relevance::Rule::combined && relevance.radius > 0);
}

/// Differs between two rules that a trace would describe differently, apart from a plain radius.
std::uint64_t variant_of(const Relevance& relevance) {
    auto variant = static_cast<std::uint64_t>(relevance.rule);
    for (const RelevanceTerm& term : relevance.terms.all()) {
        const std::uint32_t flags = (term.with_owner ? 1U : 0U) | (term.custom ? 2U : 0U);
        for (const std::uint32_t part :
             {std::bit_cast<std::uint32_t>(term.radius), term.groups[0], term.groups[1], flags})
            variant = variant * 1'000'003 + part;
    }
    return variant;
}

Value::Record relevance_details(const AuthorityView& view, const ClientConnection& client, const ActorRecord& record) {
    const Relevance& relevance = relevance_of(record);
    Value::Record details{{"rule", report::text(traits_of(relevance).name)}};
    const Actor* actor = record.as_actor();
    if (actor == nullptr) return details;

    if (has_radius(relevance)) {
        if (const std::optional<float> distance = view.interest.viewer(client).distance_to(actor->location))
            details.push_back({"distance", in_hundredths(*distance)});
        details.push_back({"radius", in_hundredths(relevance.radius)});
    }
    if (relevance.rule == Relevance::Rule::group) details.push_back({"group", report::text(actor->group())});
    if (relevance.rule == Relevance::Rule::combined) {
        details.push_back({"any_of", describe_alternatives(*actor, relevance, client.player)});
        if (const std::size_t others = client.player.secondaries().size(); others > 0)
            details.push_back({"players", report::natural(others + 1)});
    }
    if (const ActorRecord* leader = follows_leader(relevance) ? leader_of(record) : nullptr)
        details.push_back({"leader", report::guid(leader->guid)});
    if (ConnectionAccess::is_on_link(client.player, actor->owning_connection())) details.push_back({"owned", {true}});
    return details;
}

void trace_condition(DecisionLog& log, const DecisionLog::Subject& subject, VisibilityRule rule, Roles roles,
                     const Engine& engine) {
    if (Condition(rule).admits(roles)) return log.clear(subject, "visible");
    const auto index = static_cast<std::size_t>(rule.visibility);
    const std::size_t kind = rule.kind;
    log.set(subject, "hidden", (kind * condition_names.size() + index) * 2 + (rule.includes_owner ? 1 : 0), [&] {
        Value::Record details{{"condition", report::text(condition_names.at(index))}};
        if (kind != 0) details.push_back({"kind", {group_kind_name(engine, kind)}});
        if (rule.includes_owner) details.push_back({"and_owner", {true}});
        return details;
    });
}

void trace_conditions(DecisionLog& log, const ObjectRecord& record, Roles roles) {
    if (record.object == nullptr) return;
    const Engine& engine = record.object->engine();
    if (record.was_ever_hidden)
        trace_condition(log, {record.guid, "visibility"}, NetView(*record.object).visibility(), roles, engine);
    for (const Property& property : record.layout->properties) {
        if (property.visibility.visibility == Visibility::everyone) continue;
        trace_condition(log, {record.guid, "visibility", property.name}, property.visibility, roles, engine);
    }
}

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

bool lacks_target(const ClientConnection& client, const Object& target) {
    const ObjectRecord* record = nearest_record(&target);
    if (record == nullptr) return false;
    if (target.net_guid().is_static() && !client.channels.homes().is_loaded(present_home(*record->actor).level))
        return true;
    if (const std::optional<ChannelSlot> channel = client.channels.find_open(*record->actor)) {
        return !record->condition().admits(client.channels.roles(*channel)) ||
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
    if (!may_see_level_of(actor, client)) {
        return log.set(subject, "not_relevant", actor.outer_guid.value << 32U, [&] {
            return Value::Record{{"rule", report::text("level_group")},
                                 {"group", {cast<Level>(actor.object->outer())->group()}}};
        });
    }
    if (actor.is_untouched)
        return log.set(subject, client.channels.has_loaded(present_home(actor)) ? "untouched" : "loading_level", 0,
                       no_details);

    const std::optional<ChannelSlot> channel = client.channels.find_open(actor);
    // Gaining a viewpoint changes the reason for being out of range, so it counts as a new decision.
    const bool lacks_viewpoint = !channel && has_radius(relevance_of(actor)) && !viewer.distance_to(Vec3(0));
    const std::uint64_t variant = lacks_viewpoint ? ~std::uint64_t{0} : variant_of(relevance_of(actor));
    log.set(subject, channel ? "relevant" : "not_relevant", variant,
            [&] { return relevance_details(view, client, actor); });

    if (!channel || !actor.has_conditions) return;
    const Roles roles = client.channels.roles(*channel);
    trace_conditions(log, actor, roles);
    for (const auto& subobject : actor.subobjects()) trace_conditions(log, *subobject, roles);
}

void trace_schedule(DecisionLog& log, const AuthorityView& view, const ClientConnection& client,
                    const ActorRecord& actor) {
    const DecisionLog::Subject subject{actor.guid, "schedule"};
    const std::optional<ChannelSlot> channel = client.channels.find(actor);
    const bool has_world = actor.world <= client.channels.loaded_world();
    const std::string_view wait = channel && has_world ? wait_of(client, *channel, view.pacer.held_for(actor)) : "";
    if (wait.empty()) return log.clear(subject, "clear");

    const ReliableBunch* bunch = client.queues.find_bunch(*channel);
    const std::uint64_t joint = wait == "tied" && bunch != nullptr && bunch->joint ? bunch->joint->tag.id : 0;
    log.set(subject, wait, joint, [&] {
        if (wait == "update_rate") return rate_details(view, client, *channel);
        if (wait == "tied") return tie_details(client, *channel);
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
    if (!channel || !holder.condition_of(referrer.property).admits(client.channels.roles(*channel))) return;
    if (lacks_target(client, target)) log.set_pending(referrer, target.net_guid());
}

}  // namespace sheaf::detail
