#include "html/trace_ends.hpp"

#include "diff/findings.hpp"
#include "diff/pairing.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace sheaf::trace {
namespace {

/// How long a repair is looked for, where not all of a trace can be kept.
constexpr std::uint64_t repair_horizon_ticks = 300;

Value lost_change_record(const Loss& loss) {
    constexpr std::array outcomes{"missing", "repaired", "moot", "dropped"};
    Value::Record change{{"actor", {loss.bunch->actor.value}},
                         {"guid", {loss.change.guid.value}},
                         {"name", {name_of_change(loss.change)}},
                         {"outcome", {std::string(outcomes.at(static_cast<std::size_t>(loss.outcome)))}}};
    if (const Bunch* by = loss.settled_by) {
        change.push_back(
            {"by", {Value::Record{{"packet", {by->packet}}, {"tick", {by->tick}}, {"actor", {by->actor.value}}}}});
    }
    return {std::move(change)};
}

}  // namespace

void TraceEnds::take(Record record) {
    const auto* bunch = std::get_if<Bunch>(&record.content);
    const auto* event = std::get_if<Event>(&record.content);
    if (bunch == nullptr && event == nullptr) {
        is_server_ = std::get<Header>(record.content).role == "authority";
        return;
    }
    const std::uint32_t connection = bunch != nullptr ? bunch->connection : event->connection;
    if (connection == 0) return;
    if (first_connection_ == 0) first_connection_ = connection;
    End& end = ends_[connection];
    end.side.connection = connection;

    if (bunch != nullptr &&
        (bunch->tick < ticks_.first || bunch->tick - std::min(bunch->tick, repair_horizon_ticks) > ticks_.last)) {
        if (bunch->sent) end.side.packets_sent.insert(bunch->packet);
        return;
    }
    if (event != nullptr && event->is_delivery_status()) {
        end.last_judged = std::max(end.last_judged, event->natural("packet"));
        if (event->name == "packet_lost") end.unrepaired.insert(event->natural("packet"));
    }
    take_record(end.side, std::move(record));
}

void TraceEnds::set_whole(bool is_whole) {
    for (auto& [connection, end] : ends_) end.side.is_whole = is_whole;
}

const Side& TraceEnds::on(std::uint32_t connection) const {
    const auto end = ends_.find(connection);
    return end != ends_.end() ? end->second.side : absent_;
}

void TraceEnds::write_repairs(const std::vector<TraceEnds*>& peers, const PageSink& page) {
    std::map<std::uint32_t, Side*> receivers;
    for (TraceEnds* peer : peers) {
        for (auto& [connection, end] : peer->ends_) receivers.emplace(connection, &end.side);
    }
    for (auto& [connection, end] : ends_) {
        if (const auto receiver = receivers.find(connection); receiver != receivers.end()) {
            write_repairs(end, *receiver->second, page);
        } else if (!end.unrepaired.empty()) {
            write_repairs(end, absent_, page);
        }
    }
}

void TraceEnds::write_repairs(End& end, Side& receiver, const PageSink& page) const {
    // Past the end of the receiver's trace, the acks must stand in for it.
    const std::set<std::uint64_t>& acked = end.side.packets_acked;
    if (!acked.empty() && (receiver.received.empty() || receiver.received.rbegin()->first < *acked.rbegin()))
        receiver.is_whole = false;

    const Pairing pairing = pair_records(end.side, receiver);
    const std::set<std::uint64_t> lost = std::exchange(end.unrepaired, {});
    std::map<std::uint64_t, Value::List> changes;
    for (const Loss& loss : pairing.losses) {
        const std::uint64_t packet = loss.bunch->packet;
        if (loss.bunch->tick > ticks_.last || (!loss.was_late && !lost.contains(packet))) continue;
        changes[packet].push_back(lost_change_record(loss));
        if (loss.outcome == Loss::Outcome::missing) end.unrepaired.insert(packet);
    }
    for (auto& [packet, list] : changes) {
        page({Value::Record{{"type", {std::string("repair")}},
                            {"conn", {std::uint64_t{end.side.connection}}},
                            {"down", {is_server_}},
                            {"packet", {packet}},
                            {"changes", {std::move(list)}}}});
    }
}

void TraceEnds::forget_settled() {
    for (auto& [connection, end] : ends_) {
        Side& side = end.side;
        const std::uint64_t needed = end.unrepaired.empty() ? end.last_judged + 1 : *end.unrepaired.begin();
        const auto kept = std::ranges::find_if(side.sent, [&](const SeenBunch& sent) {
            return sent.bunch.packet >= needed && side.last_tick - sent.bunch.tick <= repair_horizon_ticks;
        });
        const std::uint64_t first_kept = kept != side.sent.end() ? kept->bunch.packet : end.last_judged + 1;
        side.sent.erase(side.sent.begin(), kept);
        for (std::set<std::uint64_t>* packets : {&side.packets_sent, &side.packets_acked, &end.unrepaired})
            packets->erase(packets->begin(), packets->lower_bound(first_kept));
        side.received.clear();
    }
}

}  // namespace sheaf::trace
