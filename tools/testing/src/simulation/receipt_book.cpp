#include "simulation/receipt_book.hpp"

#include "simulation/schema.hpp"

#include <sheaf/core/detail/world_access.hpp>

#include <algorithm>

namespace sheaf::detail::simulation {
namespace {

std::string name_of_group_kind(const Engine& engine, std::size_t kind) {
    return kind == 0 ? "group" : group_kind_name(engine, kind);
}

std::string declaration_of(const Class& type, const Property& property) {
    const VisibilityRule rule = property.visibility != VisibilityRule() ? property.visibility : type.info().visibility;
    switch (rule.visibility) {
        case Visibility::everyone: return "property";
        case Visibility::owner_only: return "property, owner only";
        case Visibility::skip_owner: return "property, skips the owner";
        case Visibility::group_only: break;
    }
    return "property, " + name_of_group_kind(type.engine(), rule.kind) + (rule.includes_owner ? " and owner" : "") +
           " only";
}

std::string declaration_of(const Class& type, const Rpc& rpc) {
    if (rpc.kind != RpcKind::server) return rpc.kind == RpcKind::client ? "client RPC" : "multicast RPC";
    const std::string kind = carries_input(type, rpc) ? "input" : rpc.request != nullptr ? "request" : "server RPC";
    return rpc.open_to_all ? kind + ", open to all" : kind;
}

void add_group(testing::Receipt& receipt, const std::string& kind) {
    const auto place = std::ranges::lower_bound(receipt.by_groups, kind);
    if (place == receipt.by_groups.end() || *place != kind) receipt.by_groups.insert(place, kind);
}

}  // namespace

template <class Member>
testing::Receipt& ReceiptBook::receipt_for(const Class& type, const Member& member) {
    const auto [entry, is_new] = receipts_.try_emplace(type.class_name() + "." + member.name);
    if (is_new) entry->second = {entry->first, declaration_of(type, member)};
    return entry->second;
}

void ReceiptBook::list_members(const Engine& engine) {
    const Class& root = engine.class_of<Object>();
    for (const Class* type : engine.derived_classes(root)) {
        if (!type->replicates() || type->is_abstract()) continue;
        const Class* stock = type;
        while (stock->outer() != root.outer()) stock = stock->parent();
        const auto list = [&](const auto& members, std::size_t inherited) {
            for (std::size_t i = inherited; i < members.size(); ++i) {
                if (!is_added_by_sheaf(members[i].name)) receipt_for(*type, members[i]);
            }
        };
        list(type->info().properties, stock->info().properties.size());
        list(type->info().rpcs, stock->info().rpcs.size());
    }
}

template <class Member>
void ReceiptBook::note_arrival(const Object& object, const Member& member, VisibilityRule rule) {
    if (is_added_by_sheaf(member.name)) return;
    for (const Object* each = &object; each != nullptr && rule.visibility != Visibility::group_only;
         each = each->outer())
        rule = each->type().info().visibility;
    auto* actor = const_cast<Actor*>(actor_around(object));
    const auto names_it = [&](const std::string& secret) { return names_member(secret, object.type(), member.name); };
    arrivals_.push_back({&receipt_for(object.type(), member), actor, actor != nullptr ? actor->net_guid() : NetGuid(),
                         actor != nullptr && actor->is_locally_owned(), rule, std::ranges::any_of(secrets_, names_it)});
}

void ReceiptBook::note_property(const Object& object, const Property& property) {
    note_arrival(object, property, property.visibility);
}

void ReceiptBook::note_call(const Object& object, const Rpc& rpc) {
    note_arrival(object, rpc, {});
}

std::string ReceiptBook::finish_tick(const Engine& server, const std::string& player) {
    std::string leaked;
    for (const Arrival& arrival : arrivals_) {
        testing::Receipt& receipt = *arrival.receipt;
        // One that came and went within the tick can only be looked up on the server.
        if (arrival.was_owned ||
            (arrival.actor ? arrival.actor->is_locally_owned() : history_.owner_of(arrival.guid) == player)) {
            receipt.by_owner = true;
            continue;
        }
        std::vector<std::size_t> kinds;
        for (std::size_t kind = 0; kind <= max_group_kinds; ++kind) {
            if (history_.shares_group(arrival.guid, player, kind)) kinds.push_back(kind);
        }
        // A guild's secret goes to a member for that reason, even to one who is in the same party too.
        const std::size_t declared = arrival.rule.kind;
        if (arrival.rule.visibility == Visibility::group_only && std::ranges::count(kinds, declared) > 0)
            kinds = {declared};
        for (const std::size_t kind : kinds) add_group(receipt, name_of_group_kind(server, kind));
        receipt.by_others = receipt.by_others || kinds.empty();
        if (kinds.empty() && arrival.is_secret) leaked = receipt.member;
    }
    arrivals_.clear();
    return leaked;
}

void ReceiptBook::note_server_call(const Object& object, const Rpc& rpc, bool is_valid) {
    testing::Receipt& receipt = receipt_for(object.type(), rpc);
    ++(is_valid ? receipt.run : receipt.refused);
}

void merge(testing::Receipt& total, const testing::Receipt& more) {
    total.member = more.member;
    total.declaration = more.declaration;
    total.by_owner = total.by_owner || more.by_owner;
    total.by_others = total.by_others || more.by_others;
    for (const std::string& kind : more.by_groups) add_group(total, kind);
    total.run += more.run;
    total.refused += more.refused;
}

}  // namespace sheaf::detail::simulation
