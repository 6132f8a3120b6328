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
    if (bunch.open) changes.push_back({Kind::open, bunch.actor});
    for (const auto& [name, value] : bunch.spawn) changes.push_back({Kind::property, bunch.actor, name, &value});
    for (const Block& block : bunch.blocks) {
        if (block.kind != BlockKind::update && block.guid != bunch.actor) {
            changes.push_back({block.kind == BlockKind::remove ? Kind::remove : Kind::create, block.guid});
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
    const auto held = actor.held.find(key);
    const Value* held_value = held != actor.held.end() ? held->second : nullptr;
    if (held != actor.held.end() && (change.value == nullptr || *change.value == *held_value)) return;

    if (change.is_reliable) actor.lacking.emplace(key, losses_.size());
    losses_.push_back({&bunch, was_late, change, change.is_reliable ? Loss::Outcome::missing : Loss::Outcome::dropped,
                       nullptr, held_value});
}

void RepairLog::deliver(const Bunch& carrier, const Change& change) {
    Actor& actor = actors_[carrier.actor];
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
        return (is_channel || std::get<NetGuid>(key) == change.guid) &&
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
