#include "why/story.hpp"

#include "show/value_text.hpp"
#include "why/reasons.hpp"

#include <sheaf/observers/trace_format.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace sheaf::trace {

Story::Story(const Question& question, const Cast& cast, const ClientWitness& witness)
    : question_(question), object_(*question.object), cast_(cast), witness_(witness) {
    const CastMember* member = &object_;
    while (member != nullptr && lineage_.insert(member->guid).second && member->guid != object_.actor) {
        member = cast.find(member->outer);
    }
}

void Story::read(const Content& content) {
    if (const auto* record = std::get_if<Event>(&content)) read_record(*record);
    const auto* bunch = std::get_if<Bunch>(&content);
    if (bunch == nullptr || !bunch->sent || bunch->connection != question_.connection) return;
    if (object_.actor && bunch->actor == object_.actor) read_bunch(*bunch);
}

void Story::read_record(const Event& record) {
    last_tick_ = record.tick;
    if (record.type == "object") return read_object(record);
    if (record.type == "change") return read_values(record);
    if (record.type == "tracing") {
        const bool is_on = record.text("state") == "on";
        trace_off_at_ = is_on ? std::nullopt : std::optional(record.tick);
        if (is_on) {
            // All that still holds is described again.
            caught_up_at_ = record.tick;
            relevance_.reset();
            wait_.reset();
            hidden_.clear();
            pending_references_.clear();
        }
        return timeline_.add(record.tick, is_on ? "The trace took up the match here." : "The trace was switched off.");
    }
    if (record.connection != question_.connection) return;
    if (record.type == "decision") return read_decision(record);
    if (record.name == "packet_acked" || record.name == "packet_lost") return read_fate(record);
    if (record.type != "connection" || record.find("earlier") != nullptr) return;
    if (record.text("state") == "left") left_at_ = record.tick;
    timeline_.add(record.tick, question_.client + (left_at_ ? " left." : " joined."));
}

void Story::read_object(const Event& record) {
    if (record.text("path") != object_.path || record.guid != object_.guid) return;
    if (record.text("state") == "gone") return timeline_.add(record.tick, "The server destroyed it.");
    read_values(record);
    const std::string with = value_.empty() ? "" : fmt::format(", with {} = {}", question_.property, value_);
    const bool is_old = record.find("earlier") != nullptr;
    timeline_.add(record.tick, fmt::format("The server {} it{}.", is_old ? "already had" : "created", with));
}

void Story::read_values(const Event& record) {
    constexpr std::size_t most_bytes = 80;
    const Value* values = record.guid == object_.guid ? record.find("properties") : nullptr;
    const Value* value = values != nullptr ? values->find(question_.property) : nullptr;
    if (value == nullptr) return;
    value_ = value_text(*value, most_bytes);
    if (record.type != "change") return;
    ++edition_;
    timeline_.add_routine(record.tick, fmt::format("The server set {} = {}.", question_.property, value_));
}

void Story::read_decision(const Event& decision) {
    const std::string_view about = decision.text("about");
    if (about == "visibility") return read_visibility(decision);
    if (about == "reference") return read_reference(decision);
    if (decision.guid != object_.actor) return;
    if (about == "relevance") return read_relevance(decision);
    if (about != "schedule") return;
    wait_ = decision.text("state") == "clear" ? std::nullopt : std::optional(decision);
    if (!wait_) return;
    // What waits as the trace takes up the match may well be the subject.
    if (decision.tick == caught_up_at_) ++edition_;
    if (arrived_edition_ == edition_) return;
    timeline_.add_routine(decision.tick,
                          fmt::format("It had to wait: {}.", schedule_reason(decision, question_.client)));
}

void Story::read_relevance(const Event& decision) {
    const std::string_view state = decision.text("state");
    const bool was_relevant = relevance_ && relevance_->text("state") == "relevant";
    relevance_ = decision;
    if (state == "not_in_world") return;
    if (state == "untouched") {
        return timeline_.add(decision.tick, carrier() + " was as the level's file has it, so nothing needed sending.");
    }
    if (state == "relevant" && !was_relevant) {
        ++edition_;
        if (decision.tick == caught_up_at_ && object_.first_tick <= decision.tick) {
            arrived_edition_ = edition_;
            arrived_in_ = 0;
        }
    }
    timeline_.add(decision.tick,
                  fmt::format("{} was {}relevant to {}: {}.", carrier(), state == "relevant" ? "" : "not ",
                              question_.client, relevance_reason(decision, question_.client, cast_)));
}

void Story::read_visibility(const Event& decision) {
    const std::string property(decision.text("property"));
    const bool applies = property.empty() ? lineage_.contains(decision.guid)
                                          : decision.guid == object_.guid && property == question_.property;
    if (!applies) return;
    if (decision.text("state") == "hidden") {
        hidden_.insert_or_assign({decision.guid, property}, decision);
        return timeline_.add(decision.tick, fmt::format("A condition hid it: {}.", hidden_clause(decision)));
    }
    hidden_.erase({decision.guid, property});
    ++edition_;
    timeline_.add(decision.tick, fmt::format("The condition no longer hid it from {}.", question_.client));
}

void Story::read_reference(const Event& decision) {
    const std::string property(decision.text("property"));
    if (decision.guid != object_.guid || (!question_.property.empty() && property != question_.property)) return;
    if (decision.text("state") != "pending") {
        pending_references_.erase(property);
        return timeline_.add(
            decision.tick, fmt::format("Its {} no longer named anything that {} lacked.", property, question_.client));
    }
    const NetGuid target = pending_references_[property] = {decision.natural("target")};
    timeline_.add(decision.tick, fmt::format("Its {} named {}, which {} did not have.", property, cast_.name_of(target),
                                             question_.client));
}

bool Story::carries(const Bunch& bunch) const {
    const auto block = std::ranges::find(bunch.blocks, object_.guid, &Block::guid);
    if (block == bunch.blocks.end() || !hidden_.empty()) return false;
    // A whole block speaks for the properties that it omits: they have their defaults.
    if (bunch.open || block->kind == BlockKind::create || block->kind == BlockKind::bind) return true;
    // So does the first after a condition lifts.
    if (!question_.property.empty() && sent_edition_ < edition_ && block->kind == BlockKind::update) return true;
    return std::ranges::find(block->properties, question_.property, &Value::Field::name) != block->properties.end();
}

void Story::read_bunch(const Bunch& bunch) {
    if (bunch.close != CloseReason::none) {
        timeline_.add_routine(
            bunch.tick, fmt::format("Packet {} closed its channel ({}).", bunch.packet, detail::name_of(bunch.close)));
    }
    auto shipment = std::make_shared<Shipment>(Shipment{.edition = edition_});
    if (bunch.part) {
        // A channel sends one split bunch at a time.
        if (!split_ || split_->acked.size() >= split_->parts) (split_ = shipment)->parts = bunch.part->count;
        shipment = split_;
    }
    const bool carries_now = carries(bunch);
    shipment->carries = shipment->carries || carries_now;
    if (!shipment->carries && !bunch.part) return;

    const std::size_t part = bunch.part ? bunch.part->index : 0;
    in_flight_.emplace(bunch.packet, Parcel{shipment, part});
    if (witness_.packets.contains(bunch.packet)) shipment->received.insert(part);
    if (!shipment->carries || shipment->edition <= arrived_edition_) return;
    sent_edition_ = std::max(sent_edition_, shipment->edition);
    last_packet_ = bunch.packet;
    const bool has_arrived = shipment->received.size() == shipment->parts;
    if (has_arrived) {
        arrived_edition_ = shipment->edition;
        arrived_in_ = bunch.packet;
        losses_ = 0;
    }
    timeline_.add_routine(bunch.tick,
                          fmt::format("Packet {} carried it{}{}.", bunch.packet,
                                      bunch.part ? fmt::format(" in a bunch of {} parts", shipment->parts) : "",
                                      has_arrived ? ", and " + question_.client + " received it" : ""));
}

void Story::read_fate(const Event& fate) {
    const std::uint64_t packet = fate.natural("packet");
    while (const auto parcel = in_flight_.extract(packet)) {
        Shipment& shipment = *parcel.mapped().shipment;
        const bool is_acked = fate.name == "packet_acked";
        if (is_acked) shipment.acked.insert(parcel.mapped().part);
        if (!shipment.carries || shipment.edition <= arrived_edition_) continue;
        if (!is_acked) {
            ++losses_;
            last_lost_ = packet;
            timeline_.add_routine(fate.tick, fmt::format("The server gave packet {} up as lost.", packet));
        } else if (shipment.acked.size() == shipment.parts) {
            arrived_edition_ = shipment.edition;
            arrived_in_ = packet;
            losses_ = 0;
            timeline_.add_routine(fate.tick, fmt::format("{} acked packet {}.", question_.client, packet));
        }
    }
}

std::string Story::carrier() const {
    return object_.guid == object_.actor ? "It" : "Its actor " + cast_.name_of(object_.actor);
}

std::string Story::hidden_clause(const Event& decision) const {
    const std::string property(decision.text("property"));
    return fmt::format("{} {}", property.empty() ? cast_.name_of(decision.guid) : property,
                       condition_reason(decision, question_.client));
}

}  // namespace sheaf::trace
