#include "why/delivery_tracker.hpp"

#include "read/deliveries.hpp"
#include "show/value_text.hpp"
#include "why/reasons.hpp"

#include <sheaf/observers/trace_record.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace sheaf::trace {

DeliveryTracker::DeliveryTracker(const Question& question, const MatchIndex& index, const ClientEvidence& evidence)
    : question_(question),
      object_(*question.object),
      index_(index),
      evidence_(evidence),
      tolerance_(index.classes()[object_.class_name].extrapolated.find(question.property)),
      presence_(question) {
    const TracedObject* member = &object_;
    while (member != nullptr && lineage_.insert(member->guid).second && member->guid != object_.actor) {
        member = index.find(member->outer);
    }
}

void DeliveryTracker::read(const Content& content) {
    presence_.read(content, timeline_);
    if (const auto* record = std::get_if<Event>(&content)) read_record(*record);
    const auto* bunch = std::get_if<Bunch>(&content);
    if (bunch == nullptr || !bunch->sent || bunch->connection != question_.connection) return;
    if (object_.actor && bunch->actor == object_.actor) read_bunch(*bunch);
}

void DeliveryTracker::read_record(const Event& record) {
    last_tick_ = record.tick;
    if (record.type == "object" || record.type == "change") {
        if (presence_.left_at()) return read_after_leaving(record);
        return record.type == "object" ? read_object(record) : read_values(record);
    }
    if (record.type == "tracing" && record.text("state") == "on") caught_up_at_ = record.tick;
    if (record.connection != question_.connection) return;
    if (record.type == "decision") return read_decision(record);
    if (record.is_delivery_status()) return read_delivery_status(record);
    if (record.name == "reloaded") {
        is_reloading_ = true;
        return timeline_.add(record.tick, "A reload made all objects and channels anew.");
    }
    if (record.type != "connection" || !record.flag("earlier")) return;
    // The trace describes all current state again.
    relevance_.reset();
    wait_.reset();
    hidden_.clear();
    pending_references_.clear();
    is_reloading_ = false;
}

void DeliveryTracker::read_after_leaving(const Event& record) {
    const std::string before = value_;
    const std::uint64_t revision = revision_;
    read_values(record);
    if (value_ != before || std::exchange(revision_, revision) != revision) set_after_leaving_ = record.tick;
}

void DeliveryTracker::read_object(const Event& record) {
    if (record.flag("earlier")) caught_up_at_ = is_reloading_ ? std::nullopt : std::optional(record.tick);
    if (record.guid != object_.guid || (!record.guid && record.text("path") != object_.path)) return;
    const std::string_view it = question_.rpc != nullptr ? "the object" : "it";
    if (record.text("state") == "gone") return timeline_.add(record.tick, fmt::format("The server destroyed {}.", it));
    const std::optional<std::string> held =
        arrived_revision_ == revision_ && revision_ > 0 ? std::optional(value_) : std::nullopt;
    read_values(record);
    const std::string with = value_.empty() ? "" : fmt::format(", with {} = {}", question_.property, value_);
    if (record.find("moved_from") != nullptr) {
        ++revision_;
        held_at_move_ = held;
        if (record.text("moved_from") == record.text("path"))
            return timeline_.add(record.tick,
                                 fmt::format("The server moved {} to a new outer of the same name{}.", it, with));
        return timeline_.add(record.tick, fmt::format("The server moved {} from {} to {}{}.", it,
                                                      record.text("moved_from"), record.text("path"), with));
    }
    const bool is_old = record.find("earlier") != nullptr;
    timeline_.add(record.tick, fmt::format("The server {} {}{}.", is_old ? "already had" : "created", it, with));
}

void DeliveryTracker::read_values(const Event& record) {
    constexpr std::size_t most_bytes = 80;
    const Value* values = record.guid == object_.guid ? record.find("properties") : nullptr;
    const Value* value = values != nullptr ? values->find(question_.property) : nullptr;
    if (value == nullptr) return;
    value_ = value_text(*value, most_bytes);
    if (record.type != "change") return;
    ++revision_;
    timeline_.add_routine(
        record.tick, fmt::format("The server {} {}.", tolerance_ != nullptr ? "made the keyframe" : "set", subject()));
}

void DeliveryTracker::read_decision(const Event& decision) {
    const std::string_view about = decision.text("about");
    if (about == "visibility") return read_visibility(decision);
    if (about == "reference") return read_reference(decision);
    if (decision.guid != object_.actor) return;
    if (about == "relevance") return read_relevance(decision);
    if (about != "schedule") return;
    wait_ = decision.text("state") == "clear" ? std::nullopt : std::optional(decision);
    if (!wait_) return;
    // An update that was already waiting when tracing began may include the subject.
    if (decision.tick == caught_up_at_) ++revision_;
    if (arrived_revision_ == revision_ || presence_.away_since()) return;
    timeline_.add_routine(decision.tick,
                          fmt::format("It had to wait: {}.", schedule_reason(decision, question_.client, index_)));
}

void DeliveryTracker::read_relevance(const Event& decision) {
    const std::string_view state = decision.text("state");
    const bool was_relevant = relevance_ && relevance_->text("state") == "relevant";
    relevance_ = decision;
    is_surviving_ = state == "not_in_world" && (was_relevant || is_surviving_) && arrived_revision_ > 0;
    if (state == "not_in_world" || state == "loading_level") return;
    if (state == "untouched") {
        return timeline_.add(decision.tick, carrier() + " was as the level's file has it, so nothing needed sending.");
    }
    if (state == "relevant" && !was_relevant) {
        ++revision_;
        if (decision.tick == caught_up_at_ && object_.first_tick <= decision.tick) {
            arrived_revision_ = revision_;
            arrived_in_ = 0;
        }
    }
    timeline_.add(decision.tick,
                  fmt::format("{} was {}relevant to {}: {}.", carrier(), state == "relevant" ? "" : "not ",
                              question_.client, relevance_reason(decision, question_.client, index_)));
}

void DeliveryTracker::read_visibility(const Event& decision) {
    const std::string property(decision.text("property"));
    const bool applies = property.empty() ? lineage_.contains(decision.guid)
                                          : decision.guid == object_.guid && property == question_.property;
    if (!applies) return;
    if (decision.text("state") == "hidden") {
        hidden_.insert_or_assign({decision.guid, property}, decision);
        return timeline_.add(decision.tick, fmt::format("A condition hid it: {}.", hidden_clause(decision)));
    }
    hidden_.erase({decision.guid, property});
    ++revision_;
    timeline_.add(decision.tick, fmt::format("The condition no longer hid it from {}.", question_.client));
}

void DeliveryTracker::read_reference(const Event& decision) {
    const std::string property(decision.text("property"));
    if (decision.guid != object_.guid || (!question_.property.empty() && property != question_.property)) return;
    if (decision.text("state") != "pending") {
        pending_references_.erase(property);
        return timeline_.add(
            decision.tick, fmt::format("Its {} no longer named anything that {} lacked.", property, question_.client));
    }
    const NetGuid target = pending_references_[property] = {decision.natural("target")};
    timeline_.add(decision.tick, fmt::format("Its {} named {}, which {} did not have.", property,
                                             index_.name_of(target), question_.client));
}

bool DeliveryTracker::carries(const Bunch& bunch) const {
    const auto block = std::ranges::find(bunch.blocks, object_.guid, &Block::guid);
    if (block == bunch.blocks.end() || !hidden_.empty()) return false;
    // A full-state block also covers the properties that it omits: they have their defaults.
    if (bunch.open || block->kind == BlockKind::create || block->kind == BlockKind::bind) return true;
    // So does the first after a condition lifts.
    if (!question_.property.empty() && sent_revision_ < revision_ && block->kind == BlockKind::update) return true;
    return std::ranges::find(block->properties, question_.property, &Value::Field::name) != block->properties.end();
}

bool DeliveryTracker::names_subject(const Bunch& bunch) const {
    const auto block = std::ranges::find(bunch.blocks, object_.guid, &Block::guid);
    if (block == bunch.blocks.end()) return false;
    return introduces(bunch, *block) ||
           std::ranges::find(block->properties, question_.property, &Value::Field::name) != block->properties.end();
}

void DeliveryTracker::read_bunch(const Bunch& bunch) {
    // It was only assumed that the client had what was older than the trace.
    if (arrived_revision_ == revision_ && arrived_in_ == 0 && names_subject(bunch)) ++revision_;
    if (bunch.close != CloseReason::none) {
        timeline_.add_routine(
            bunch.tick, fmt::format("Packet {} closed its channel ({}).", bunch.packet, detail::name_of(bunch.close)));
    }
    auto sent = std::make_shared<SentBunch>(SentBunch{.revision = revision_});
    if (bunch.part) {
        // A channel sends one split bunch at a time.
        if (!split_ || split_->acked.size() >= split_->parts) (split_ = sent)->parts = bunch.part->count;
        sent = split_;
    }
    const bool carries_now = carries(bunch);
    sent->carries = sent->carries || carries_now;
    sent->joint = bunch.joint ? bunch.joint->id : 0;
    if (!sent->carries && !bunch.part) return;

    const std::size_t part = bunch.part ? bunch.part->index : 0;
    in_flight_.emplace(bunch.packet, SentPart{sent, part});
    if (evidence_.packets.contains(bunch.packet)) sent->received.insert(part);
    if (!sent->carries || sent->revision <= arrived_revision_) return;
    sent_revision_ = std::max(sent_revision_, sent->revision);
    last_packet_ = bunch.packet;
    const bool has_arrived = sent->received.size() == sent->parts;
    if (has_arrived) {
        arrived_revision_ = sent->revision;
        arrived_in_ = bunch.packet;
        arrived_joint_ = sent->joint;
        losses_ = 0;
    }
    timeline_.add_routine(bunch.tick, fmt::format("Packet {} carried it{}{}.", bunch.packet,
                                                  bunch.part ? fmt::format(" in a bunch of {} parts", sent->parts) : "",
                                                  has_arrived ? ", and " + question_.client + " received it" : ""));
}

void DeliveryTracker::read_delivery_status(const Event& status) {
    const std::uint64_t packet = status.natural("packet");
    while (const auto entry = in_flight_.extract(packet)) {
        SentBunch& sent = *entry.mapped().sent;
        const bool is_acked = status.name == "packet_acked";
        if (is_acked) sent.acked.insert(entry.mapped().part);
        if (!sent.carries || sent.revision <= arrived_revision_) continue;
        if (!is_acked) {
            ++losses_;
            last_lost_ = packet;
            timeline_.add_routine(status.tick, fmt::format("The server gave packet {} up as lost.", packet));
        } else if (sent.acked.size() == sent.parts) {
            arrived_revision_ = sent.revision;
            arrived_in_ = packet;
            arrived_joint_ = sent.joint;
            losses_ = 0;
            timeline_.add_routine(status.tick, fmt::format("{} acked packet {}.", question_.client, packet));
        }
    }
}

std::string DeliveryTracker::carrier() const {
    if (object_.guid != object_.actor) return "Its actor " + index_.name_of(object_.actor);
    return question_.rpc != nullptr ? "The object" : "It";
}

std::string DeliveryTracker::hidden_clause(const Event& decision) const {
    const std::string property(decision.text("property"));
    return fmt::format("{} {}", property.empty() ? index_.name_of(decision.guid) : property,
                       condition_reason(decision, question_.client));
}

std::string DeliveryTracker::subject() const {
    return value_.empty() ? "it" : fmt::format("{} = {}", question_.property, value_);
}

Verdict DeliveryTracker::verdict() const {
    std::optional<Verdict> found = verdict_on_existence();
    if (!found) found = verdict_on_interest();
    Verdict verdict = found ? *found : verdict_on_delivery();
    add_local_writes(verdict);
    if (const std::string corrections = evidence_.describe_corrections(question_.client); !corrections.empty())
        verdict.text += " " + corrections;

    if (verdict.cause != "left" && presence_.left_at().value_or(last_tick_) < last_tick_)
        verdict.text += fmt::format(" That is how things stood when {}.", presence_.departure());
    if (const auto since = presence_.away_since(); since && verdict.cause != "away")
        verdict.text += fmt::format(" {} has been away since tick {}.", question_.client, *since);
    if (const auto since = presence_.off_since())
        verdict.text += fmt::format(" The trace knows nothing after tick {}.", *since);
    add_notes(verdict);
    return verdict;
}

void DeliveryTracker::add_local_writes(Verdict& verdict) const {
    const std::string& client = question_.client;
    for (const auto& [property, write] : evidence_.local_writes) {
        if (question_.property.empty() || verdict.has != true) {
            verdict.text += fmt::format(" Its own copy has {} = {}, which {} wrote at tick {}.", property,
                                        figure_in(write, "value"), client, write.tick);
            continue;
        }
        verdict = {false, "local_write",
                   fmt::format("{0} has {1} = {2} and not the server's {3}, because {0} wrote that to its own copy at "
                               "tick {4}. The server does not know, so it stays until the server next changes {1}.",
                               client, property, figure_in(write, "value"), value_, write.tick)};
    }
}

void DeliveryTracker::add_notes(Verdict& verdict) const {
    presence_.add_notes(verdict.notes);
    const std::string& property = question_.property;
    if (tolerance_ != nullptr) {
        constexpr std::size_t most_bytes = 40;
        verdict.notes.push_back(fmt::format(
            "{} is extrapolated: a keyframe is sent only when the drawn curve is more than {} off. The property holds "
            "the last keyframe, so read smoothed().",
            property, value_text(*tolerance_, most_bytes)));
    }
    if (property.empty() || verdict.has != true) return;
    const std::vector<std::string>& predicted = index_.classes()[object_.class_name].predicted;
    const bool is_predicted = std::ranges::find(predicted, property) != predicted.end();
    if (!evidence_.is_present) {
        verdict.notes.push_back(fmt::format("Only {0}'s own trace shows whether {0} wrote over it{1}.",
                                            question_.client, is_predicted ? ", or had its prediction corrected" : ""));
    } else if (is_predicted && evidence_.is_complete() && evidence_.corrections == 0) {
        verdict.notes.push_back(
            fmt::format("{} is predicted(), and {} had no correction of it.", property, question_.client));
    }
}

Verdict DeliveryTracker::lacks(std::string cause, const std::string& reason) const {
    return {false, std::move(cause),
            fmt::format("{} does not have {}, because {}.", question_.client, subject(), reason)};
}

std::optional<Verdict> DeliveryTracker::verdict_on_existence() const {
    const std::string& client = question_.client;
    if (object_.reason == "client_spawned") {
        return Verdict{true, "client_spawned",
                       fmt::format("Only {} has it, because {}.", client, local_reason(object_, client))};
    }
    if (!object_.reason.empty()) {
        return Verdict{false, object_.reason == "outer" ? "outer_not_replicated" : "not_replicated",
                       fmt::format("{} is never sent it, because {}.", client, local_reason(object_, client))};
    }
    const std::uint64_t left_at = presence_.left_at().value_or(UINT64_MAX);
    if (object_.first_tick > left_at) return lacks("left", presence_.departure() + ", before the server created it");
    if (object_.gone_at && *object_.gone_at < left_at) {
        return lacks("destroyed",
                     fmt::format("the server destroyed it {} tick {}{}", object_.is_gone_unseen ? "before" : "at",
                                 *object_.gone_at, object_.is_gone_unseen ? ", where the trace has a gap" : ""));
    }
    if (set_after_leaving_ && !presence_.covers_all_since(left_at)) {
        return Verdict{std::nullopt, "left",
                       fmt::format("{}. The trace does not show whether the server had sent {} by then.",
                                   presence_.departure(), subject())};
    }
    if (set_after_leaving_) {
        return lacks("left",
                     fmt::format("{}, and the server set that at tick {}", presence_.departure(), *set_after_leaving_));
    }
    return std::nullopt;
}

std::optional<Obstacle> DeliveryTracker::find_obstacle() const {
    if (!relevance_) return std::nullopt;
    const std::string& client = question_.client;
    const std::string_view state = relevance_->text("state");
    if (state == "untouched") return std::nullopt;
    if (is_surviving_) {
        return Obstacle{
            "not_in_world",
            fmt::format("{} has survived a travel, and {} is sent nothing of it until the next level has loaded there",
                        is_the_actor() ? "it" : "its actor", client)};
    }
    if (state == "not_in_world") return Obstacle{"not_in_world", client + " has not loaded the level"};
    if (state == "loading_level") return Obstacle{"loading_level", schedule_reason(*relevance_, client, index_)};
    if (wait_ && wait_->text("state") == "behind_close")
        return Obstacle{"behind_close", schedule_reason(*wait_, client, index_)};
    if (state != "relevant") {
        return Obstacle{"not_relevant", fmt::format("{} is not relevant to {}: {}", is_the_actor() ? "it" : "its actor",
                                                    client, relevance_reason(*relevance_, client, index_))};
    }
    if (!hidden_.empty()) return Obstacle{"hidden", hidden_clause(hidden_.begin()->second)};
    return std::nullopt;
}

std::optional<Obstacle> DeliveryTracker::find_wait() const {
    if (!wait_) return std::nullopt;
    const bool is_starved = wait_->text("state") == "over_budget";
    return Obstacle{is_starved ? "starved" : std::string(wait_->text("state")),
                    fmt::format("{} has {} since tick {}: {}", question_.rpc != nullptr ? "its actor" : "it",
                                is_starved ? "been starved" : "waited", wait_->tick,
                                schedule_reason(*wait_, question_.client, index_))};
}

std::optional<Verdict> DeliveryTracker::verdict_on_interest() const {
    const std::string& client = question_.client;
    if (!relevance_) {
        return Verdict{
            std::nullopt, "unknown",
            fmt::format("The trace holds no decision on it for {}: a filter left them out, or the trace ended first.",
                        client)};
    }
    if (relevance_->text("state") == "untouched") {
        return Verdict{
            true, "from_level",
            fmt::format("{} has it from the level's file: the server has not changed it, so nothing is sent.", client)};
    }
    const std::optional<Obstacle> obstacle = find_obstacle();
    if (obstacle && is_surviving_ && hidden_.empty() && held_at_move_ == value_)
        return Verdict{true, "delivered",
                       fmt::format("{} has {} from the last world: {}.", client, subject(), obstacle->reason)};
    if (!obstacle) return std::nullopt;
    Verdict verdict = lacks(obstacle->cause, obstacle->reason);
    if (verdict.cause == "not_relevant" && object_.guid.is_static() && relevance_->text("rule") != "level_group")
        verdict.text += " The copy that came with the level is not kept up to date.";
    return verdict;
}

bool DeliveryTracker::is_held_by_client() const {
    return arrived_joint_ != 0 && wait_ && wait_->natural("joint") == arrived_joint_ &&
           !evidence_.joints.contains(arrived_joint_);
}

Verdict DeliveryTracker::verdict_on_delivery() const {
    if (arrived_revision_ == revision_ && is_held_by_client())
        return lacks("tied", schedule_reason(*wait_, question_.client, index_));
    if (arrived_revision_ == revision_) return verdict_on_arrival();
    const std::string& client = question_.client;
    if (presence_.away_since() || presence_.left_at()) return verdict_on_absence();
    if (const std::optional<Obstacle> wait = find_wait(); wait && (sent_revision_ < revision_ || in_flight_.empty()))
        return lacks(wait->cause, wait->reason);
    if (losses_ > 0) {
        const std::string which =
            losses_ == 1 ? fmt::format("packet {}, which carried it, was lost", last_lost_)
                         : fmt::format("{} packets that carried it were lost, the last being {}", losses_, last_lost_);
        return lacks("lost", which + ", and no repeat has been acked");
    }
    if (sent_revision_ < revision_) return lacks("unsent", "the trace ends before it was sent");
    if (evidence_.is_complete()) {
        return lacks("in_flight", fmt::format("packet {} carried it, and had not arrived when {}'s trace ended",
                                              last_packet_, client));
    }
    return {
        std::nullopt, "in_flight",
        fmt::format("Packet {} carried it, and the trace ends before it is acked or lost. {}'s own trace would tell.",
                    last_packet_, client)};
}

Verdict DeliveryTracker::verdict_on_absence() const {
    const std::optional<std::uint64_t> away_since = presence_.away_since();
    const std::string cause = away_since ? "away" : "left";
    const std::string absence = away_since
                                    ? fmt::format("{} has been away since tick {}", question_.client, *away_since)
                                    : presence_.departure();
    if (sent_revision_ == revision_ && losses_ == 0 && !evidence_.is_complete()) {
        return {std::nullopt, cause,
                fmt::format("Packet {} carried it and was not acked, and {}. {}'s own trace would tell if it arrived.",
                            last_packet_, absence, question_.client)};
    }
    return lacks(cause,
                 absence + (away_since ? ", and is sent nothing until the link is back" : ", before it arrived"));
}

Verdict DeliveryTracker::verdict_on_arrival() const {
    const std::string& client = question_.client;
    const auto& pending = evidence_.is_complete() ? evidence_.pending_references : pending_references_;
    if (const auto reference = pending.find(question_.property); reference != pending.end()) {
        return {
            false, "unresolved_reference",
            fmt::format(
                "{0} was sent {1}, but the reference is unresolved and reads as null, because {0} does not have its "
                "target {2}. Ask why about #{3} next.",
                client, question_.property, index_.name_of(reference->second), reference->second.value)};
    }
    const std::string what = subject();
    if (arrived_in_ == 0 && presence_.away_since() && presence_.away_since() <= caught_up_at_) {
        return {std::nullopt, "away",
                fmt::format("{} has been away since before the trace took up the match, so it may or may not have {}.",
                            client, what)};
    }
    if (arrived_in_ == 0) {
        return {true, "delivered",
                fmt::format("{} has {} as far as the trace shows: nothing was waiting when it took up the match.",
                            client, what)};
    }
    return {true, "delivered", fmt::format("{} has {}: it arrived in packet {}.", client, what, arrived_in_)};
}

}  // namespace sheaf::trace
