#include "diff/repair_log.hpp"

#include <algorithm>

namespace sheaf::trace {
namespace {

/// A call that is sent again no longer names an object that has died meanwhile.
bool is_same_argument(const Value& first, const Value& again) {
    if (first.as<std::uint64_t>() != nullptr && (again == Value{std::uint64_t{0}} || again == Value{UINT64_MAX}))
        return true;
    if (first.as<Value::List>() != nullptr && again.as<Value::List>() != nullptr) {
        return std::ranges::equal(*first.as<Value::List>(), *again.as<Value::List>(), is_same_argument);
    }
    if (first.as<Value::Record>() != nullptr && again.as<Value::Record>() != nullptr) {
        return std::ranges::equal(*first.as<Value::Record>(), *again.as<Value::Record>(), is_same_argument,
                                  &Value::Field::value, &Value::Field::value);
    }
    return first == again;
}

bool is_state(Change::Kind kind) {
    return kind != Change::Kind::call && kind != Change::Kind::part;
}

}  // namespace

std::vector<Change> changes_in(const Bunch& bunch) {
    using Kind = Change::Kind;
    std::vector<Change> changes;
    std::map<NetGuid, NetGuid> exported_outers;
    for (const detail::TracedExport& entry : bunch.exports) exported_outers[entry.guid] = entry.outer;
    if (bunch.open) changes.push_back({Kind::open, bunch.actor});
    for (const auto& [name, value] : bunch.spawn) changes.push_back({Kind::property, bunch.actor, name, &value});
    for (const Block& block : bunch.blocks) {
        if (block.kind == BlockKind::remove && block.guid != bunch.actor) {
            changes.push_back({Kind::remove, block.guid});
        } else if (block.kind != BlockKind::update && block.guid != bunch.actor) {
            // Its number tells a move within the actor from a repeat.
            const NetGuid outer = block.kind == BlockKind::bind ? exported_outers[block.guid] : block.outer;
            changes.push_back(
                {.kind = Kind::create, .guid = block.guid, .name = std::to_string(block.number), .outer = outer});
        }
        for (const auto& [name, value] : block.properties)
            changes.push_back({Kind::property, block.guid, name, &value});
        for (const auto& call : block.calls)
            changes.push_back({Kind::call, block.guid, call.name, &call.arguments, call.reliable});
    }
    if (bunch.close != CloseReason::none) changes.push_back({Kind::close, bunch.actor});
    return changes;
}

void RepairLog::lose(const Bunch& bunch, const Change& change, bool was_late) {
    Actor& actor = actors_[bunch.actor];
    const Key key{change.guid, change.kind, change.name};
    if (change.kind == Change::Kind::create) actor.outers[change.guid] = change.outer;
    // A repeated open lists all removals, also of what the open that arrived had left out.
    if (change.kind == Change::Kind::remove && bunch.open &&
        actor.held.contains({bunch.actor, Change::Kind::open, ""})) {
        const auto is_its = [&](const auto& each) { return std::get<NetGuid>(each.first) == change.guid; };
        if (std::ranges::none_of(actor.held, is_its)) return;
    }
    const auto held = actor.held.find(key);
    const Value* held_value = held != actor.held.end() ? held->second : nullptr;
    if (held != actor.held.end() && (change.value == nullptr || *change.value == *held_value)) return;

    if (change.is_reliable) actor.lacking.emplace(key, losses_.size());
    losses_.push_back({&bunch, was_late, change, change.is_reliable ? Loss::Outcome::missing : Loss::Outcome::dropped,
                       nullptr, held_value});
}

bool RepairLog::Actor::is_inside(NetGuid inner, NetGuid outer) const {
    // A damaged trace may have a cycle of outers.
    constexpr int max_depth = 64;
    auto next = outers.find(inner);
    for (int depth = 0; next != outers.end() && depth < max_depth; ++depth, next = outers.find(next->second)) {
        if (next->second == outer) return true;
    }
    return false;
}

void RepairLog::restart(const Bunch& first) {
    for (const auto& [guid, actor] : std::exchange(actors_, {})) {
        for (const auto& [key, index] : actor.lacking) {
            losses_[index].outcome = Loss::Outcome::moot;
            losses_[index].settled_by = &first;
        }
    }
}

void RepairLog::deliver_all(const Bunch& carrier, const Bunch& content) {
    for (const Change& change : changes_in(content)) deliver(carrier, content.actor, change);
    replace_parts(carrier, content.actor);
}

void RepairLog::replace_parts(const Bunch& carrier, NetGuid actor) {
    std::multimap<Key, std::size_t>& lacking = actors_[actor].lacking;
    auto each = lacking.lower_bound({actor, Change::Kind::part, ""});
    for (; each != lacking.end() && std::get<NetGuid>(each->first) == actor; each = lacking.erase(each)) {
        losses_[each->second].outcome = Loss::Outcome::repaired;
        losses_[each->second].settled_by = &carrier;
    }
}

void RepairLog::deliver(const Bunch& carrier, NetGuid actor_guid, const Change& change) {
    Actor& actor = actors_[actor_guid];
    if (change.kind == Change::Kind::create) actor.outers[change.guid] = change.outer;
    const Key key{change.guid, change.kind, change.name};
    for (auto [each, end] = actor.lacking.equal_range(key); each != end;) {
        Loss& loss = losses_[each->second];
        if (change.kind == Change::Kind::call && !is_same_argument(*loss.change.value, *change.value)) {
            ++each;
            continue;
        }
        loss.outcome = Loss::Outcome::repaired;
        loss.settled_by = &carrier;
        each = actor.lacking.erase(each);
    }
    if (!is_state(change.kind)) return;
    if (change.kind != Change::Kind::property) resolve_object_losses(actor, carrier, change);
    actor.held[key] = change.value;
}

/// An open or a create gives the whole state, though it omits defaults. After a close or a delete none matters.
void RepairLog::resolve_object_losses(Actor& actor, const Bunch& carrier, const Change& change) {
    const bool is_channel = change.kind == Change::Kind::open || change.kind == Change::Kind::close;
    const bool is_end = change.kind == Change::Kind::close || change.kind == Change::Kind::remove;
    const auto concerns = [&](const Key& key) {
        const NetGuid guid = std::get<NetGuid>(key);
        return (is_channel || guid == change.guid || (is_end && actor.is_inside(guid, change.guid))) &&
               (is_end || is_state(std::get<Change::Kind>(key)));
    };
    std::erase_if(actor.held, [&](const auto& entry) { return concerns(entry.first); });
    std::erase_if(actor.lacking, [&](const auto& entry) {
        if (!concerns(entry.first)) return false;
        losses_[entry.second].outcome = is_end ? Loss::Outcome::moot : Loss::Outcome::repaired;
        losses_[entry.second].settled_by = &carrier;
        return true;
    });
}

}  // namespace sheaf::trace
