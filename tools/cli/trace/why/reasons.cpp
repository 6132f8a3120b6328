#include "why/reasons.hpp"

#include "show/value_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace sheaf::trace {
namespace {

std::string distance_reason(const Event& decision, const std::string& client) {
    if (decision.find("distance") == nullptr) {
        return fmt::format("it is seen by distance, and {} has no view target to measure from", client);
    }
    return fmt::format("at tick {} it was {} from {}'s viewpoint, and its radius is {}", decision.tick,
                       figure_in(decision, "distance"), client, figure_in(decision, "radius"));
}

/// As in `in its party 'red' (no)`.
std::string group_need(const Value& group) {
    const auto text = [&](std::string_view member) { return std::string(text_in(group.find(member))); };
    const std::string kind = text("kind").empty() ? "group" : text("kind");
    if (text("group").empty()) return fmt::format("in its {} (it has none)", kind);
    return fmt::format("in its {} '{}' ({})", kind, text("group"), is_true(group.find("member")) ? "yes" : "no");
}

std::string combined_reason(const Event& decision, const std::string& client, const MatchIndex& index) {
    constexpr std::size_t most_bytes = 40;
    const NetGuid leader{decision.natural("leader")};
    std::vector<std::string> alternatives;
    for (const Value& alternative : list_in(decision.find("any_of"))) {
        std::vector<std::string> needs;
        if (const Value* radius = alternative.find("radius"))
            needs.push_back("within " + value_text(*radius, most_bytes));
        for (const Value& group : list_in(alternative.find("groups"))) needs.push_back(group_need(group));
        if (alternative.find("with_owner") != nullptr)
            needs.push_back("able to see " + (leader ? index.name_of(leader) : "its owner (it has none)"));
        if (alternative.find("custom") != nullptr) needs.emplace_back("accepted by its is_relevant_to");
        alternatives.push_back(fmt::to_string(fmt::join(needs, " and ")));
    }
    std::string rule = fmt::format("{} must be {}", client, fmt::join(alternatives, ", or "));
    if (decision.find("players") != nullptr)
        rule += fmt::format(", and one of the client's {} players must be so alone", figure_in(decision, "players"));
    if (decision.find("radius") == nullptr) return rule;
    if (decision.find("distance") == nullptr)
        return fmt::format("{}; {} has no view target to measure from", rule, client);
    return fmt::format("{}; at tick {} it was {} from {}'s viewpoint", rule, decision.tick,
                       figure_in(decision, "distance"), client);
}

std::string tie_reason(const Event& decision, const std::string& client, const MatchIndex& index) {
    std::vector<std::string> names;
    for (const Value& other : list_in(decision.find("with"))) {
        if (const auto* guid = other.as<std::uint64_t>()) names.push_back(index.name_of({*guid}));
    }
    const std::string tie = fmt::format("it is sent together with {}", fmt::join(names, ", "));
    if (decision.flag("loading_level")) return tie + ", and the client is still loading the level of one of those";
    if (decision.find("joint") == nullptr) return tie + ", and one of those has a reliable bunch to finish first";
    return fmt::format("{}, and {} holds each part of joint {} until it has them all", tie, client,
                       decision.natural("joint"));
}

}  // namespace

std::string figure_in(const Event& record, std::string_view member) {
    constexpr std::size_t most_bytes = 80;
    const Value* value = record.find(member);
    return value != nullptr ? value_text(*value, most_bytes) : "?";
}

std::string relevance_reason(const Event& decision, const std::string& client, const MatchIndex& index) {
    const std::string_view rule = decision.text("rule");
    const bool is_relevant = decision.text("state") == "relevant";
    if (rule == "level_group")
        return fmt::format("the player is not in the level's group '{}'", decision.text("group"));
    if (rule == "custom") return fmt::format("its is_relevant_to says {}", is_relevant ? "yes" : "no");
    if (rule == "always") return "it is always relevant";
    if (decision.find("owned") != nullptr) return client + " owns it";
    if (rule == "combined") return combined_reason(decision, client, index);
    if (rule == "distance") return distance_reason(decision, client);
    if (rule == "owner_only") return fmt::format("only its owner sees it, and {} does not own it", client);
    if (rule == "group") {
        return fmt::format("the group '{}' sees it, and {} is {}a member", decision.text("group"), client,
                           is_relevant ? "" : "not ");
    }
    if (const NetGuid leader{decision.natural("leader")}) {
        return fmt::format("it goes with {}, which {} {}", index.name_of(leader), client,
                           is_relevant ? "sees" : "does not see");
    }
    if (rule == "with_owner" || rule == "tied") return "it goes with an owner or a leader, and has none";
    return fmt::format("its rule is {}", rule);
}

std::string condition_reason(const Event& decision, const std::string& client) {
    const std::string_view condition = decision.text("condition");
    if (condition == "owner_only") return fmt::format("is owner-only, and {} does not own the actor", client);
    if (condition == "skip_owner") return fmt::format("skips the owner, and {} owns the actor", client);
    if (condition == "group_only") {
        const std::string_view kind = decision.text("kind").empty() ? "group" : decision.text("kind");
        if (decision.flag("and_owner"))
            return fmt::format("is for the actor's {} and its owner, and {} is neither a member nor the owner", kind,
                               client);
        return fmt::format("is group-only, and {} is not in the actor's {}", client, kind);
    }
    return fmt::format("has the condition {}", condition);
}

std::string schedule_reason(const Event& decision, const std::string& client, const MatchIndex& index) {
    const std::string_view state = decision.text("state");
    if (state == "over_budget") {
        return fmt::format(
            "{}'s budget of {} bytes a second was spent, with {} actors waiting and this one at priority {}", client,
            figure_in(decision, "budget"), figure_in(decision, "waiting"), figure_in(decision, "priority"));
    }
    if (state == "update_rate") {
        const Value* interval = decision.find("interval");
        const double* seconds = interval != nullptr ? interval->as<double>() : nullptr;
        return fmt::format("its class's update rate allows one update in {} s{}",
                           seconds != nullptr ? fmt::format("{:.3g}", *seconds) : figure_in(decision, "interval"),
                           decision.find("band") != nullptr ? " at this distance" : "");
    }
    if (state == "tied") return tie_reason(decision, client, index);
    if (state == "behind_split") return "a split bunch must be acked first";
    if (state == "loading_level") return "the client is still loading the level";
    if (state == "behind_close") return "its channel's close must be acked before it opens again";
    if (state == "paused") return fmt::format("the server sends {} only acks, as while it loads a module", client);
    return fmt::format("the scheduler says {}", state);
}

std::string local_reason(const TracedObject& object, const std::string& client) {
    if (object.reason == "class")
        return fmt::format("its class {} does not call replicated() in describe()", object.class_name);
    if (object.reason == "server_only") return fmt::format("its class {} is server-only", object.class_name);
    if (object.reason == "client_spawned") return client + " spawned it, and only what the server spawns replicates";
    if (object.reason == "not_in_collection") return "it is a subsystem that no collection holds";
    if (object.reason != "outer") return "it does not replicate: " + object.reason;
    return fmt::format("its Manager or outer {} (class {}) does not replicate, and so nothing inside it does",
                       object.blocker, object.blocker_class);
}

}  // namespace sheaf::trace
