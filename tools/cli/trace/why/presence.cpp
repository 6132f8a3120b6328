#include "why/presence.hpp"

#include <fmt/format.h>

namespace sheaf::trace {

void Presence::read(const Content& content, Timeline& timeline) {
    if (const auto* header = std::get_if<Header>(&content)) {
        began_at_ = header->began_at;
        filter_ = header->filter;
    }
    const auto* record = std::get_if<Event>(&content);
    if (record == nullptr) return;
    if (record->type == "tracing") return read_switch(*record, timeline);
    if (record->connection != connection_) return;
    if (record->type == "connection") read_connection(*record, timeline);
    if (record->type == "event") read_event(*record, timeline);
}

void Presence::read_switch(const Event& record, Timeline& timeline) {
    if (!record.text("filter").empty()) filter_ = record.text("filter");
    if (record.text("state") != "on") {
        off_since_ = record.tick;
        return timeline.add(record.tick, record.text("reason") == "behind"
                                             ? "The trace's writer fell behind, so the next ticks are missing."
                                             : "The trace was switched off.");
    }
    timeline.add(record.tick, "The trace took up the match here.");
    if (!off_since_) return;
    // A client that stayed away from the last description went in an earlier gap.
    left_at_ = left_at();
    gaps_.emplace_back(*off_since_, record.tick);
    is_unlisted_ = has_joined_ && !left_at_;
    if (is_unlisted_) way_of_leaving_.clear();
    off_since_.reset();
    away_since_.reset();
}

void Presence::read_connection(const Event& record, Timeline& timeline) {
    if (std::exchange(is_unlisted_, false)) way_of_leaving_ = "left";
    if (record.text("state") == "left") {
        left_at_ = record.tick;
        if (std::exchange(away_since_, std::nullopt) && dismissal_.empty())
            way_of_leaving_ = "was logged out while away";
        return timeline.add(record.tick, fmt::format("{} {}{}{}.", primary_.empty() ? client_ : primary_,
                                                     way_of_leaving_, dismissal_.empty() ? "" : ": ", dismissal_));
    }
    primary_ = record.text("name");
    if (std::exchange(has_joined_, true)) return;
    timeline.add(record.tick, primary_ + (record.flag("earlier") ? " was there already." : " joined."));
}

void Presence::read_event(const Event& event, Timeline& timeline) {
    if (event.name == "player_away") {
        away_since_ = event.tick;
        timeline.add(event.tick,
                     client_ + (event.flag("earlier") ? " was away already." : " went away: the link was lost."));
    } else if (event.name == "player_back") {
        away_since_.reset();
        timeline.add(event.tick, client_ + " came back.");
    } else if (event.name == "player_kicked" || event.name == "player_dropped") {
        way_of_leaving_ = event.name == "player_kicked" ? "was kicked" : "was dropped";
        dismissal_ = event.text("reason");
    } else if ((event.name == "player_joined" || event.name == "player_left") && event.text("name") == client_) {
        timeline.add(event.tick, fmt::format("{} {} {}'s split screen.", client_,
                                             event.name == "player_joined" ? "joined" : "left", primary_));
    }
}

std::string Presence::departure() const {
    const std::uint64_t tick = left_at().value_or(0);
    if (way_of_leaving_.empty()) return fmt::format("{} left after tick {}, while the trace was off", client_, tick);
    return fmt::format("{} {} at tick {}", client_, way_of_leaving_, tick);
}

void Presence::add_notes(std::vector<std::string>& notes) const {
    if (began_at_ > 0)
        notes.push_back(fmt::format("The trace begins at tick {}, and lacks what came before.", began_at_));
    if (!gaps_.empty()) {
        notes.push_back(fmt::format("The trace lacks what happened between the ticks {} and {}{}.", gaps_.back().first,
                                    gaps_.back().second, gaps_.size() > 1 ? ", and has earlier gaps too" : ""));
    }
    if (is_filtered()) notes.push_back(fmt::format("The trace keeps only what its filter {} chose.", filter_));
}

}  // namespace sheaf::trace
