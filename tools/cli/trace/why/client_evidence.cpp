#include "why/client_evidence.hpp"

#include "why/reasons.hpp"
#include "wording.hpp"

#include <fmt/format.h>

namespace sheaf::trace {
namespace {

/// As in `by 0.5 on input 12`.
std::string extent_of_correction(const Event& correction) {
    const Value* distance = correction.find("distance");
    const double* real = distance != nullptr ? distance->as<double>() : nullptr;
    return fmt::format("by {} on input {}",
                       real != nullptr ? fmt::format("{:.4g}", *real) : figure_in(correction, "distance"),
                       correction.natural("input"));
}

}  // namespace

void ClientEvidence::read(const Content& content, const Question& question, const MatchIndex& index) {
    if (const auto* bunch = std::get_if<Bunch>(&content)) {
        // The early parts of an open do not name their actor yet.
        const bool may_concern = bunch->actor == question.object->actor || !bunch->actor;
        if (bunch->sent) return;
        if (!bunch->was_on_wire())
            joints.insert(bunch->joint->id);
        else if (may_concern)
            packets.insert(bunch->packet);
    }
    const auto* record = std::get_if<Event>(&content);
    if (record == nullptr) return;
    if (record->type == "connection") is_present = true;
    if (record->type == "omitted") is_filtered = true;
    if (record->name == "reloaded") local_writes.clear();
    if (!question.object->is_named_by(*record)) return;

    read_life(*record, question.client);
    if (!question.property.empty() && record->text("property") != question.property) return;
    if (record->text("about") == "reference") read_reference(*record, question.client, index);
    if (record->name == "local_write" || record->name == "local_write_ended") read_write(*record, question.client);
    if (record->name == "corrected") read_correction(*record, question.client);
}

void ClientEvidence::read_life(const Event& event, const std::string& client) {
    if (event.name == "created_from_replication") timeline.add(event.tick, client + " created its copy.");
    if (event.name == "spawn_adopted") {
        timeline.add(event.tick,
                     fmt::format("That copy was the stand-in that {} had spawned ahead of the server, on input {}.",
                                 client, event.natural("input")));
    }
    if (event.name == "destroyed_from_replication") {
        timeline.add(event.tick, client + " destroyed its copy.");
        pending_references.clear();
        local_writes.clear();
    }
}

void ClientEvidence::read_reference(const Event& decision, const std::string& client, const MatchIndex& index) {
    const std::string property(decision.text("property"));
    if (decision.text("state") == "pending") {
        const NetGuid target = pending_references[property] = {decision.natural("target")};
        timeline.add(decision.tick,
                     fmt::format("On {}, {} read as null for want of {}.", client, property, index.name_of(target)));
    } else if (pending_references.erase(property) > 0) {
        timeline.add(decision.tick, fmt::format("On {}, {} no longer waited for a target.", client, property));
    }
}

void ClientEvidence::read_write(const Event& event, const std::string& client) {
    const std::string property(event.text("property"));
    if (event.name == "local_write") {
        local_writes.insert_or_assign(property, event);
        return timeline.add_routine(event.tick,
                                    fmt::format("{} wrote {} = {} to its own copy, over {}.", client, property,
                                                figure_in(event, "value"), figure_in(event, "received")));
    }
    local_writes.erase(property);
    if (event.text("cause") == "replaced")
        timeline.add_routine(event.tick,
                             fmt::format("The server's update replaced what {} had written to {}.", client, property));
    if (event.text("cause") == "undone")
        timeline.add_routine(event.tick, fmt::format("{} wrote the server's value of {} back.", client, property));
}

void ClientEvidence::read_correction(const Event& event, const std::string& client) {
    ++corrections;
    last_correction = event;
    const std::string input = event.find("input_value") != nullptr ? " " + figure_in(event, "input_value") : "";
    timeline.add_routine(event.tick,
                         fmt::format("{}'s prediction of {} was corrected {}{}: it had {}, and the server {}.", client,
                                     event.text("property"), extent_of_correction(event), input,
                                     figure_in(event, "predicted"), figure_in(event, "value")));
}

std::string ClientEvidence::describe_corrections(const std::string& client) const {
    if (!last_correction) return {};
    const std::string last = fmt::format("{}, {}, at tick {}", last_correction->text("property"),
                                         extent_of_correction(*last_correction), last_correction->tick);
    if (corrections == 1) return fmt::format("{}'s prediction was corrected once: {}.", client, last);
    return fmt::format("{}'s prediction was corrected {} times. The last was of {}.", client, with_commas(corrections),
                       last);
}

}  // namespace sheaf::trace
