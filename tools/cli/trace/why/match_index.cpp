#include "why/match_index.hpp"

#include "read/filter.hpp"

#include <fmt/format.h>

#include <utility>

namespace sheaf::trace {
namespace {

std::vector<std::string> property_names_in(const Event& object) {
    std::vector<std::string> names;
    const Value* values = object.find("properties");
    if (const auto* fields = values != nullptr ? values->as<Value::Record>() : nullptr) {
        for (const Value::Field& field : *fields) names.push_back(field.name);
    }
    return names;
}

}  // namespace

void MatchIndex::learn_from_server(const Content& content) {
    classes_.learn(content);
    if (const auto* header = std::get_if<Header>(&content)) began_at_ = header->began_at;
    const auto* record = std::get_if<Event>(&content);
    if (record == nullptr) return;
    if ((record->type == "connection" && record->text("state") == "joined") || record->name == "player_joined")
        learn_player(*record);
    if (record->type != "object") return;
    if (record->flag("earlier") && record->tick != description_tick_) {
        close_description();
        description_tick_ = record->tick;
    }
    learn_object(*record);
}

void MatchIndex::finish_server() {
    close_description();
}

void MatchIndex::learn_from_client(const Content& content) {
    const auto* record = std::get_if<Event>(&content);
    if (record == nullptr) return;
    if (record->type == "object") learn_object(*record);
    if (record->name == "spawn_predicted") stand_ins_.insert(record->class_name);
}

void MatchIndex::close_description() {
    for (TracedObject& object : objects_) {
        if (object.gone_at || object.described_at >= description_tick_) continue;
        object.gone_at = description_tick_;
        object.is_gone_unseen = true;
    }
}

void MatchIndex::learn_player(const Event& record) {
    const std::string name(record.text("name"));
    if (record.type == "connection") primaries_[record.connection] = name;
    TracedPlayer& player = players_[name];
    // A trace that resumes lists its players again.
    if (player.connection != record.connection)
        player = {name, record.connection, record.tick, primaries_[record.connection]};
}

void MatchIndex::learn_object(const Event& record) {
    const std::string path(record.text("path"));
    const auto known = by_path_.find(path);
    const bool is_known = known != by_path_.end() && !objects_[known->second].gone_at;
    if (record.text("state") == "gone") {
        const auto same = by_guid_.find(record.guid);
        if (same != by_guid_.end() || is_known)
            objects_[same != by_guid_.end() ? same->second : known->second].gone_at = record.tick;
        return;
    }
    const std::optional<std::size_t> moved = find_moved(record);
    if (!moved && is_known && objects_[known->second].guid == record.guid) {
        objects_[known->second].described_at = record.tick;
        objects_[known->second].properties = property_names_in(record);
        return;
    }

    TracedObject member{.path = path,
                        .class_name = record.class_name,
                        .guid = record.guid,
                        .outer = record.outer,
                        .actor = {record.natural("actor")},
                        .reason = std::string(record.text("reason")),
                        .blocker = std::string(record.text("blocker")),
                        .blocker_class = std::string(record.text("blocker_class")),
                        .properties = property_names_in(record),
                        .first_tick = record.tick,
                        .described_at = record.tick};
    const std::size_t index = moved.value_or(objects_.size());
    if (moved) {
        const TracedObject& before = objects_[index];
        member.first_tick = before.first_tick;
        by_former_path_[before.path] = index;
        if (const auto old = by_path_.find(before.path); old != by_path_.end() && old->second == index)
            by_path_.erase(old);
    } else {
        objects_.emplace_back();
    }
    by_path_[path] = index;
    if (record.guid) by_guid_[record.guid] = index;
    objects_[index] = std::move(member);
}

std::optional<std::size_t> MatchIndex::find_moved(const Event& record) const {
    // It may also have moved while the trace was off.
    if (const auto same = by_guid_.find(record.guid); same != by_guid_.end()) {
        const TracedObject& known = objects_[same->second];
        if (!known.gone_at && known.path != record.text("path")) return same->second;
    }
    const auto former =
        record.find("moved_from") != nullptr ? by_path_.find(record.text("moved_from")) : by_path_.end();
    return former != by_path_.end() ? std::optional(former->second) : std::nullopt;
}

const TracedObject* MatchIndex::find(NetGuid guid) const {
    const auto entry = by_guid_.find(guid);
    return entry == by_guid_.end() ? nullptr : &objects_[entry->second];
}

std::string MatchIndex::name_of(NetGuid guid) const {
    const TracedObject* member = find(guid);
    return member != nullptr ? member->path : fmt::format("#{}", guid.value);
}

std::vector<const TracedObject*> MatchIndex::matches(std::string_view text) const {
    if (const auto exact = by_path_.find(text); exact != by_path_.end()) return {&objects_[exact->second]};
    if (const auto former = by_former_path_.find(text); former != by_former_path_.end())
        return {&objects_[former->second]};
    if (const std::optional<std::uint64_t> number =
            parse_natural(std::string(text.substr(text.starts_with('#') ? 1 : 0)))) {
        if (const TracedObject* member = find({*number})) return {member};
    }
    const std::string tail = "/" + std::string(text);
    std::vector<const TracedObject*> by_tail;
    std::vector<const TracedObject*> by_class;
    std::vector<const TracedObject*> by_base;
    for (const TracedObject* object : objects()) {
        if (object->path.ends_with(tail)) by_tail.push_back(object);
        if (object->class_name == text) by_class.push_back(object);
        if (classes_.derives_from(object->class_name, text)) by_base.push_back(object);
    }
    return !by_tail.empty() ? by_tail : !by_class.empty() ? by_class : by_base;
}

std::vector<const TracedObject*> MatchIndex::objects() const {
    std::vector<const TracedObject*> all;
    all.reserve(by_path_.size());
    for (const auto& [path, index] : by_path_) all.push_back(&objects_[index]);
    return all;
}

}  // namespace sheaf::trace
