#include "why/client_evidence.hpp"

#include <fmt/format.h>

namespace sheaf::trace {

void ClientEvidence::read(const Content& content, const Question& question, const MatchIndex& index) {
    if (const auto* bunch = std::get_if<Bunch>(&content)) {
        // The early parts of an open do not name their actor yet.
        const bool may_concern = bunch->actor == question.object->actor || !bunch->actor;
        if (bunch->sent || bunch->connection != question.connection) return;
        if (!bunch->was_on_wire())
            joints.insert(bunch->joint->id);
        else if (may_concern)
            packets.insert(bunch->packet);
    }
    const auto* record = std::get_if<Event>(&content);
    if (record == nullptr) return;
    if (record->type == "connection" && record->connection == question.connection) is_present = true;
    if (record->type == "omitted") is_filtered = true;
    if (!is_present || !record->guid || record->guid != question.object->guid) return;

    const std::string& client = question.client;
    if (record->name == "created_from_replication") timeline.add(record->tick, client + " created its copy.");
    if (record->name == "destroyed_from_replication") {
        timeline.add(record->tick, client + " destroyed its copy.");
        pending_references.clear();
    }
    const std::string property(record->text("property"));
    if (record->text("about") != "reference" || (!question.property.empty() && property != question.property)) return;
    if (record->text("state") == "pending") {
        const NetGuid target = pending_references[property] = {record->natural("target")};
        timeline.add(record->tick,
                     fmt::format("On {}, {} read as null for want of {}.", client, property, index.name_of(target)));
    } else if (pending_references.erase(property) > 0) {
        timeline.add(record->tick, fmt::format("On {}, {} no longer waited for a target.", client, property));
    }
}

}  // namespace sheaf::trace
