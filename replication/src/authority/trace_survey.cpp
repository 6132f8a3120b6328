#include "authority/trace_survey.hpp"

#include "authority/link_survey.hpp"
#include "report/report_values.hpp"
#include "wire/trace_content.hpp"

#include <set>
#include <utility>

namespace sheaf::detail {

void TraceSurvey::link_joined(const Link& link, std::uint64_t tick) {
    trace_connection(sink_, tick, link.connection.id(), link.connection.player_name(), "joined");
    decisions_.try_emplace(link.index, sink_, link.connection.id());
}

void TraceSurvey::link_left(const Link& link, std::uint64_t tick) {
    trace_connection(sink_, tick, link.connection.id(), link.connection.player_name(), "left");
    decisions_.erase(link.index);
}

void TraceSurvey::catch_up(std::uint64_t tick) {
    for (const Link* link : links_.all()) {
        trace_connection(sink_, tick, link->connection.id(), link->connection.player_name(), "joined", true);
        decisions_.try_emplace(link->index, sink_, link->connection.id());
        describe_exports(*link, tick);
    }
}

void TraceSurvey::describe_exports(const Link& link, std::uint64_t tick) {
    std::set<NetGuid> in_flight;
    link.sent.for_each(
        [&](const SentPacket& packet) { in_flight.insert(packet.exports.begin(), packet.exports.end()); });
    link.channels.for_each_pinned(
        [&](const PinnedBunch& bunch) { in_flight.insert(bunch.exports.begin(), bunch.exports.end()); });
    for (std::uint64_t index = 1; index <= package_map_.static_count(); ++index) {
        const StaticExport* entry = package_map_.find_export(NetGuid::make(index, true));
        if (entry == nullptr) continue;
        const bool is_acked = link.channels.has_export(entry->guid);
        if (!is_acked && !in_flight.contains(entry->guid)) continue;
        sink_.record("export", tick,
                     {{"conn", report::natural(link.connection.id())},
                      {"guid", report::guid(entry->guid)},
                      {"outer", report::guid(entry->outer)},
                      {"name", {entry->name}},
                      {"acked", {is_acked}}});
    }
}

void TraceSurvey::after_commit(std::uint64_t tick) {
    for (const NetGuid guid : objects_.update(tick, std::exchange(is_late_, false))) {
        described_versions_.erase(guid);
        for (auto& [index, log] : decisions_) log.forget(guid);
    }
    for (auto& [index, log] : decisions_) log.begin_round(tick);
    for (const auto& actor : records_.all()) {
        if (actor->is_destroyed()) continue;
        describe_changes(*actor, tick);
        for (auto& [index, log] : decisions_) survey_interest(log, links_[index], *actor);
    }
}

void TraceSurvey::describe_changes(const ActorRecord& actor, std::uint64_t tick) {
    // An object's first values are in its `object` record.
    const Version since =
        std::exchange(described_versions_.try_emplace(actor.guid, actor.version).first->second, actor.version);
    if (since == actor.version) return;
    const auto describe = [&](const ObjectRecord& record) {
        if (record.created_at > since) return;
        Value::Record values =
            committed_values(record, [&](std::size_t index) { return record.changed_at[index] > since; });
        if (values.empty()) return;
        sink_.record("change", tick, {{"guid", report::guid(record.guid)}, {"properties", {std::move(values)}}});
    };
    describe(actor);
    for (const auto& subobject : actor.subobjects) describe(*subobject);
}

void TraceSurvey::after_send() {
    for (const auto& actor : records_.all()) {
        if (actor->is_destroyed()) continue;
        for (auto& [index, log] : decisions_) survey_schedule(log, links_[index], *actor);
    }
    records_.changes().referrers().for_each([&](NetGuid guid, ReferrerIndex::Referrer referrer) {
        const Object* target = package_map_.find(guid);
        if (target == nullptr) return;
        for (auto& [index, log] : decisions_) survey_reference(log, links_[index], referrer, *target);
    });
    for (auto& [index, log] : decisions_) log.end_round();
}

}  // namespace sheaf::detail
