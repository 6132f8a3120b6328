#include "record/relevance_recorder.hpp"

#include "json/report_values.hpp"
#include "trace/decision.hpp"

#include <sheaf/core/detail/connection_access.hpp>
#include <sheaf/core/detail/world_access.hpp>

#include <array>
#include <bit>

namespace sheaf::detail {
namespace {

/// By `Visibility`.
constexpr std::array condition_names{"everyone", "owner_only", "skip_owner", "group_only"};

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

bool is_owned_by(const ActorRecord& record, const ClientConnection& client) {
    const Actor* actor = record.as_actor();
    return actor != nullptr && ConnectionAccess::is_on_link(client.player, actor->owning_connection());
}

/// The decoder puts the distance after the rule.
Value::Record relevance_details(const ClientConnection& client, const ActorRecord& record) {
    const Relevance& relevance = relevance_of(record);
    Value::Record details{{"rule", report::text(traits_of(relevance).name)}};
    const Actor* actor = record.as_actor();
    if (actor == nullptr) return details;

    if (has_radius(relevance)) details.push_back({"radius", in_hundredths(relevance.radius)});
    if (relevance.rule == Relevance::Rule::group) details.push_back({"group", report::text(actor->group())});
    if (relevance.rule == Relevance::Rule::combined) {
        details.push_back({"any_of", describe_alternatives(*actor, relevance, client.player)});
        if (const std::size_t others = client.player.secondaries().size(); others > 0)
            details.push_back({"players", report::natural(others + 1)});
    }
    if (const ActorRecord* leader = follows_leader(relevance) ? leader_of(record) : nullptr)
        details.push_back({"leader", report::guid(leader->guid)});
    if (is_owned_by(record, client)) details.push_back({"owned", {true}});
    return details;
}

}  // namespace

void RelevanceRecorder::record(std::span<const DecisionPair> pairs) {
    shared_for_ = nullptr;
    for (const auto& [actor, connection] : pairs) {
        if (!view_.records[actor].is_destroyed()) record(view_.connections[connection], view_.records[actor]);
    }
}

void RelevanceRecorder::record(const ClientConnection& client, const ActorRecord& actor) {
    const auto write = [&](std::string_view state, std::uint64_t variant = 0, std::string_view details = {}) {
        out_.write(client, actor.id, actor.guid,
                   {.about = "relevance", .state = state, .variant = variant, .details = details});
    };
    if (actor.world != 0 && !view_.interest.viewer(client).is_in_world) return write("not_in_world");
    if (!may_see_level_of(actor, client)) {
        return write("not_relevant", actor.outer_guid.value << 32U,
                     out_.tape_of({{"rule", report::text("level_group")},
                                   {"group", {cast<Level>(actor.object->outer())->group()}}}));
    }
    if (actor.is_untouched)
        return write(client.channels.has_loaded(present_home(actor)) ? "untouched" : "loading_level");

    const std::optional<ChannelSlot> channel = client.channels.find_open(actor);
    record_by_rule(client, actor, channel.has_value());
    if (!channel || !actor.has_conditions) return;
    const Roles roles = client.channels.roles(*channel);
    record_conditions(client, actor, roles);
    for (const auto& subobject : actor.subobjects()) record_conditions(client, *subobject, roles);
}

void RelevanceRecorder::record_by_rule(const ClientConnection& client, const ActorRecord& actor, bool has_channel) {
    const Relevance& relevance = relevance_of(actor);
    Decision decision{.about = "relevance", .state = has_channel ? "relevant" : "not_relevant"};
    if (has_radius(relevance))
        decision.distance = view_.interest.viewer(client).distance_to(actor.as_actor()->location);
    // Gaining a viewpoint changes the reason for being out of range, so it counts as a new decision.
    const bool lacks_viewpoint = !has_channel && has_radius(relevance) && !decision.distance;
    decision.variant = lacks_viewpoint ? ~std::uint64_t{0} : variant_of(relevance);

    if (relevance.rule == Relevance::Rule::combined || is_owned_by(actor, client)) {
        decision.details = out_.tape_of(relevance_details(client, actor));
    } else {
        if (std::exchange(shared_for_, &actor) != &actor)
            shared_details_ = out_.tape_of(relevance_details(client, actor));
        decision.details = shared_details_;
    }
    out_.write(client, actor.id, actor.guid, decision);
}

void RelevanceRecorder::record_conditions(const ClientConnection& client, const ObjectRecord& record, Roles roles) {
    if (record.object == nullptr) return;
    if (record.was_ever_hidden) record_condition(client, record, "", NetView(*record.object).visibility(), roles);
    if (!record.layout->has_conditions()) return;
    for (const Property& property : record.layout->properties) {
        if (property.visibility.visibility != Visibility::everyone)
            record_condition(client, record, property.name, property.visibility, roles);
    }
}

void RelevanceRecorder::record_condition(const ClientConnection& client, const ObjectRecord& record,
                                         std::string_view property, VisibilityRule rule, Roles roles) {
    Decision decision{.about = "visibility", .property = property, .state = "visible", .clears = true};
    if (!Condition(rule).admits(roles)) {
        const auto index = static_cast<std::size_t>(rule.visibility);
        const std::size_t kind = rule.kind;
        Value::Record details{{"condition", report::text(condition_names.at(index))}};
        if (kind != 0) details.push_back({"kind", {group_kind_name(view_.engine, kind)}});
        if (rule.includes_owner) details.push_back({"and_owner", {true}});
        decision.state = "hidden";
        decision.variant = (kind * condition_names.size() + index) * 2 + (rule.includes_owner ? 1 : 0);
        decision.clears = false;
        decision.details = out_.tape_of(details);
    }
    out_.write(client, record.actor->id, record.guid, decision);
}

}  // namespace sheaf::detail
