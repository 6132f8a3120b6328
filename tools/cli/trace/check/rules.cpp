#include "check/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace sheaf::trace {
namespace {

bool is_static_guid(NetGuid guid) {
    return guid.is_static() && guid != NetGuid::by_path();
}

bool is_dynamic_guid(NetGuid guid) {
    return guid && !guid.is_static();
}

}  // namespace

std::vector<Breach> RuleChecker::check(const Record& record, bool is_whole) {
    is_whole_ = is_whole;
    if (const auto* event = std::get_if<Event>(&record.content)) take(*event);
    if (std::holds_alternative<Header>(record.content)) {
        connections_.clear();
        outers_.clear();
        first_outers_.clear();
    }
    const auto* bunch = std::get_if<Bunch>(&record.content);
    // A client's calls name objects in another way.
    if (bunch == nullptr || !bunch->channel) return {};

    Knowledge& known = connections_[bunch->connection];
    if (std::exchange(known.packet, bunch->packet) != bunch->packet) known.in_packet.clear();
    check_exports(*bunch, known);
    if (bunch->open) check_open(*bunch, known);
    check_blocks(*bunch, known);
    // A reliable bunch may hold a copy of an object that has moved on, for the sake of its calls.
    const bool may_have_passed = bunch->reliable && std::ranges::any_of(bunch->blocks, &Block::is_hidden);
    for (std::size_t i = 0; i < bunch->blocks.size(); ++i) {
        check_outer_bit(*bunch, bunch->blocks[i], record.json.find("blocks")->as<Value::List>()->at(i),
                        may_have_passed);
    }
    for (const NetGuid guid : introduced_guids(*bunch)) (bunch->sent ? known.sent : known.held).insert(guid);
    if (bunch->sent) known.deliveries.sent(*bunch);
    return std::exchange(breaches_, {});
}

void RuleChecker::take(const Event& event) {
    if (event.type == "object" && event.guid && event.outer) {
        std::vector<NetGuid>& outers = outers_[event.guid];
        std::erase(outers, event.outer);
        outers.push_back(event.outer);
    }
    if (event.type == "export" && event.flag("acked")) connections_[event.connection].held.insert(event.guid);
    // A reload numbers the subobjects afresh, and drops what was under way.
    if (event.name == "reloaded") {
        first_outers_.clear();
        connections_[event.connection].deliveries = {};
    }
    if (!event.is_delivery_status()) return;
    Knowledge& known = connections_[event.connection];
    for (const NetGuid guid : known.deliveries.on_delivery_status(event)) known.held.insert(guid);
}

void RuleChecker::check_exports(const Bunch& bunch, Knowledge& known) {
    std::map<NetGuid, std::size_t> places;
    for (std::size_t i = 0; i < bunch.exports.size(); ++i) places.try_emplace(bunch.exports[i].guid, i);
    for (std::size_t i = 0; i < bunch.exports.size(); ++i) {
        const NetGuid guid = bunch.exports[i].guid;
        const NetGuid outer = bunch.exports[i].outer;
        if (guid.is_static()) {
            expect(Rule::parity, is_static_guid(guid) && !is_dynamic_guid(outer), guid,
                   "is exported as static, which needs an odd GUID above 1 and a static outer");
        } else {
            expect(Rule::parity, guid && is_dynamic_guid(outer), guid,
                   "is exported with an even GUID, which only a default subobject of a dynamic object may be");
        }
        if (is_static_guid(outer)) {
            const bool comes_later = places.contains(outer) && places[outer] >= i && !known.held.contains(outer) &&
                                     !known.in_packet.contains(outer);
            expect(Rule::outers_first, !comes_later, guid,
                   fmt::format("is exported before its outer #{}", outer.value));
            if (!comes_later) check_exported(outer, fmt::format("the outer of #{}", guid.value), known);
        }
        known.in_packet.insert(guid);
    }
}

void RuleChecker::check_open(const Bunch& bunch, const Knowledge& known) {
    const bool is_created = !bunch.blocks.empty() && bunch.blocks.front().kind == BlockKind::create;
    if (bunch.archetype) {
        expect(Rule::parity, is_dynamic_guid(bunch.actor), bunch.actor, "is spawned, so its GUID must be even");
        expect(Rule::parity, is_static_guid(bunch.archetype), bunch.archetype,
               "is an archetype, so its GUID must be odd");
        expect(Rule::parity, is_static_guid(bunch.level), bunch.level, "is a level, so its GUID must be odd");
        if (is_static_guid(bunch.archetype)) check_exported(bunch.archetype, "an archetype", known);
        if (is_static_guid(bunch.level)) check_exported(bunch.level, "a level", known);
    } else if (!is_created) {
        expect(Rule::parity, is_static_guid(bunch.actor), bunch.actor,
               "is opened without being spawned, so its GUID must be odd");
        if (is_static_guid(bunch.actor)) check_exported(bunch.actor, "a placed actor", known);
    }
}

void RuleChecker::check_blocks(const Bunch& bunch, const Knowledge& known) {
    std::map<NetGuid, std::size_t> places;
    for (std::size_t i = 0; i < bunch.blocks.size(); ++i) {
        if (introduces(bunch, bunch.blocks[i])) places.try_emplace(bunch.blocks[i].guid, i);
    }
    for (std::size_t i = 0; i < bunch.blocks.size(); ++i) {
        const Block& block = bunch.blocks[i];
        if (block.kind == BlockKind::bind) check_exported(block.guid, "a default subobject", known);
        if (block.kind != BlockKind::create) continue;
        expect(Rule::parity, is_dynamic_guid(block.guid), block.guid, "is created, so its GUID must be even");

        const NetGuid outer = block.outer ? block.outer : bunch.actor;
        if (block.guid == bunch.actor) {
            if (is_static_guid(outer)) check_exported(outer, "a subsystem's owner", known);
        } else if (const auto place = places.find(outer); place != places.end()) {
            expect(Rule::outers_first, place->second < i, block.guid,
                   fmt::format("is created before its outer #{}", outer.value));
        } else {
            check_held(Rule::outers_first, block.guid, outer, fmt::format("is created in #{}, which", outer.value),
                       known);
        }
    }
}

NetGuid RuleChecker::real_outer(const Bunch& bunch, const Block& block, bool may_have_passed) {
    const NetGuid outer = block.outer ? block.outer : bunch.actor;
    // A bunch that is sent again still has the outer from before a move.
    const auto described = outers_.find(block.guid);
    if (described != outers_.end() && !may_have_passed && std::ranges::count(described->second, outer) == 0)
        return described->second.back();
    return first_outers_.try_emplace({block.guid, bunch.actor, block.number}, outer).first->second;
}

void RuleChecker::check_outer_bit(const Bunch& bunch, const Block& block, const Value& json, bool may_have_passed) {
    const Value* member = json.find("actor_is_outer");
    const bool* bit = member != nullptr ? member->as<bool>() : nullptr;
    if (block.kind != BlockKind::create) {
        if (bit != nullptr || block.outer) {
            expect(Rule::actor_is_outer, false, block.guid, "has the bit or an outer, but its block creates nothing");
        }
        return;
    }
    // A subsystem that heads a channel has its outer in the spawn data.
    if (block.guid == bunch.actor) return;

    const NetGuid outer = block.outer ? block.outer : bunch.actor;
    std::string mistake;
    if (bit == nullptr) {
        mistake = "is created without the bit";
    } else if (*bit == static_cast<bool>(block.outer)) {
        mistake = *bit ? "has the bit set, yet an outer follows" : "has the bit clear, yet no outer follows";
    } else if (block.outer == bunch.actor) {
        mistake = "has the bit clear, yet its outer is the actor";
    } else if (const NetGuid real = real_outer(bunch, block, may_have_passed); real != outer) {
        mistake = fmt::format("has the bit {} and so lands in #{}, yet its outer is #{}", *bit ? "set" : "clear",
                              outer.value, real.value);
    }
    expect(Rule::actor_is_outer, mistake.empty(), block.guid, mistake);
}

void RuleChecker::check_exported(NetGuid guid, std::string_view use, const Knowledge& known) {
    check_held(Rule::export_before_use, guid, guid, fmt::format("is used as {}, but its export", use), known);
}

void RuleChecker::check_held(Rule rule, NetGuid subject, NetGuid needed, const std::string& claim,
                             const Knowledge& known) {
    const bool is_held = known.held.contains(needed) || known.in_packet.contains(needed);
    if (!is_held && !is_whole_) {
        ++tallies_.at(static_cast<std::size_t>(rule)).unknown;
        return;
    }
    expect(rule, is_held, subject,
           claim + (known.sent.contains(needed) ? " is neither acked nor in this packet" : " has not come before"));
}

void RuleChecker::expect(Rule rule, bool holds, NetGuid guid, std::string_view reason) {
    Tally& tally = tallies_.at(static_cast<std::size_t>(rule));
    ++tally.checked;
    if (holds) return;
    ++tally.breaches;
    breaches_.push_back({rule, guid, std::string(reason)});
}

}  // namespace sheaf::trace
