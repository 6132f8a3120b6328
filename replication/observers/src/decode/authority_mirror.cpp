#include "decode/authority_mirror.hpp"

#include "journal/value_tape.hpp"
#include "json/report_values.hpp"

#include <algorithm>

namespace sheaf::detail {

const MirroredObject* AuthorityMirror::find(const RecordPlace& place) const {
    if (place.actor >= actors.size()) return nullptr;
    const Actor& actor = actors[place.actor];
    if (!place.number) return &actor.self;
    const auto found = actor.subobjects.find(*place.number);
    return found != actor.subobjects.end() ? &found->second : nullptr;
}

void AuthorityMirror::describe(TraceWriter& trace, std::uint64_t at_tick) const {
    for (const Standing& each : standing) trace.record(each.type, at_tick, play_record_tape(each.fields));
    for (const auto& [connection, client] : clients) {
        for (const auto& [guid, entry] : client.exports) write_export(trace, at_tick, connection, guid, entry);
    }

    // Outers come first, though an object that has moved may be older than its outer.
    std::vector<std::pair<std::ptrdiff_t, const ObjectDescription*>> by_depth;
    by_depth.reserve(objects.size());
    for (const auto& [serial, object] : objects)
        by_depth.emplace_back(std::ranges::count(object->path, '/'), object.get());
    std::ranges::stable_sort(by_depth, {}, [](const auto& each) { return each.first; });
    for (const auto& [depth, object] : by_depth) write_object(trace, at_tick, *object, ObjectNews::existed_earlier);

    for (const auto& [connection, client] : clients) {
        for (std::size_t id = 0; id < std::min(client.relevance.size(), actors.size()); ++id) {
            if (client.relevance[id].text && !actors[id].is_destroyed)
                write_decision(trace, at_tick, connection, actors[id].self.guid(), client.relevance[id]);
        }
        for (const auto& [subject, decision] : client.decisions)
            write_decision(trace, at_tick, connection, subject.guid, decision);
    }
}

void AuthorityMirror::write_object(TraceSink& trace, std::uint64_t at_tick, const ObjectDescription& object,
                                   ObjectNews news) const {
    const MirroredObject* values = object.place && news != ObjectNews::gone ? find(*object.place) : nullptr;
    const bool has_values = values != nullptr && values->guid() == object.guid;
    trace_object(trace, at_tick, object, news, has_values ? std::optional(values->all_committed()) : std::nullopt);
}

void AuthorityMirror::write_decision(TraceWriter& trace, std::uint64_t at_tick, std::uint32_t connection, NetGuid guid,
                                     const Decision& decision) {
    if (!trace.filter().keeps_connection(connection)) return trace.omit(at_tick, 1);
    const DecisionText& text = *decision.text;
    Value::Record details = text.details;
    if (decision.distance && !details.empty())
        details.insert(details.begin() + 1, {"distance", in_hundredths(*decision.distance)});
    trace_decision(trace, at_tick, connection, {guid, text.about, text.property}, text.state, details);
}

void AuthorityMirror::write_export(TraceSink& trace, std::uint64_t at_tick, std::uint32_t connection, NetGuid guid,
                                   const SentExport& entry) {
    trace.record("export", at_tick,
                 {{"conn", report::natural(connection)},
                  {"guid", report::guid(guid)},
                  {"outer", report::guid(entry.outer)},
                  {"name", {entry.name}},
                  {"acked", {entry.is_acked}}});
}

}  // namespace sheaf::detail
