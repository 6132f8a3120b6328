#include "why/match_index.hpp"

#include "read/filter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace sheaf::trace {
namespace {

constexpr std::size_t most_suggestions = 5;
/// No name is longer than this. The bound matters because edit distance takes quadratic time.
constexpr std::size_t most_compared_bytes = 256;

std::string_view last_name_in(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

/// The edit distance, ignoring case. An anagram counts as one edit.
std::size_t edits_between(std::string_view from, std::string_view to) {
    const auto folded = [](char letter) { return std::tolower(static_cast<unsigned char>(letter)); };
    from = from.substr(0, most_compared_bytes);
    to = to.substr(0, most_compared_bytes);
    if (from != to && std::ranges::is_permutation(from, to)) return 1;
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t changed = diagonal + (folded(letter) == folded(to[i - 1]) ? 0 : 1);
            diagonal = std::exchange(row[i], std::min({changed, row[i] + 1, row[i - 1] + 1}));
        }
    }
    return row.back();
}

std::string first_few(std::vector<std::string_view> names) {
    const std::size_t rest = names.size() - std::min(names.size(), most_suggestions);
    names.resize(names.size() - rest);
    return fmt::format("{}{}", fmt::join(names, ", "), rest > 0 ? fmt::format(" and {} more", rest) : "");
}

}  // namespace

void MatchIndex::learn(const Event& record) {
    if (record.type == "object") learn_object(record);
    // A secondary player has what their client has.
    if ((record.type == "connection" && record.text("state") == "joined") || record.name == "player_joined") {
        players_[std::string(record.text("name"))] = record.connection;
    }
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
    if (!moved && is_known && objects_[known->second].guid == record.guid) return;

    TracedObject member{.path = path,
                        .class_name = record.class_name,
                        .guid = record.guid,
                        .outer = record.outer,
                        .actor = {record.natural("actor")},
                        .reason = std::string(record.text("reason")),
                        .blocker = std::string(record.text("blocker")),
                        .blocker_class = std::string(record.text("blocker_class")),
                        .first_tick = record.tick,
                        .is_older_than_trace = record.find("earlier") != nullptr};
    const Value* values = record.find("properties");
    if (const auto* fields = values != nullptr ? values->as<Value::Record>() : nullptr) {
        for (const Value::Field& field : *fields) member.properties.push_back(field.name);
    }
    const std::size_t index = moved.value_or(objects_.size());
    if (moved) {
        const TracedObject& before = objects_[index];
        member.first_tick = before.first_tick;
        member.is_older_than_trace = before.is_older_than_trace;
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
    for (const auto& [path, index] : by_path_) {
        if (path.ends_with(tail)) by_tail.push_back(&objects_[index]);
        if (objects_[index].class_name == text) by_class.push_back(&objects_[index]);
    }
    return by_tail.empty() ? by_class : by_tail;
}

Result<Question> MatchIndex::find_subject(std::string_view subject) const {
    Question question;
    // A name may hold a dot too.
    std::vector<const TracedObject*> found = matches(subject);
    if (const std::size_t dot = subject.rfind('.'); found.empty() && dot != std::string_view::npos) {
        question.property = subject.substr(dot + 1);
        subject = subject.substr(0, dot);
        found = matches(subject);
    }
    if (found.empty()) return unknown_subject(subject);
    if (found.size() > 1) {
        std::vector<std::string_view> paths(found.size());
        std::ranges::transform(found, paths.begin(), &TracedObject::path);
        return Error{fmt::format("'{}' could be {}", subject, first_few(paths))};
    }
    const TracedObject& object = *(question.object = found.front());
    const bool is_listed = std::ranges::find(object.properties, question.property) != object.properties.end();
    if (question.property.empty() || is_listed || !object.reason.empty()) return question;

    std::vector<std::string_view> names(object.properties.begin(), object.properties.end());
    std::ranges::stable_sort(names, {}, [&](std::string_view name) { return edits_between(question.property, name); });
    return Error{fmt::format("{} has no replicated property '{}', only what its class's describe() lists: {}",
                             object.path, question.property, names.empty() ? "none" : first_few(names))};
}

Error MatchIndex::unknown_subject(std::string_view subject) const {
    const std::string_view name = last_name_in(subject);
    std::multimap<std::size_t, std::string_view> similar;
    for (const auto& [path, index] : by_path_) {
        const std::size_t edits =
            std::min(edits_between(name, last_name_in(path)), edits_between(name, objects_[index].class_name));
        if (edits <= 1 + name.size() / 4 || last_name_in(path).find(name) != std::string_view::npos)
            similar.emplace(edits, path);
    }
    std::vector<std::string_view> paths(similar.size());
    std::ranges::transform(similar, paths.begin(), [](const auto& each) { return each.second; });
    return {fmt::format("the trace has no object '{}'{}", subject,
                        paths.empty() ? "" : "; did you mean " + first_few(paths) + "?")};
}

Result<Question> MatchIndex::ask(std::string_view subject, const std::string& client) const {
    const auto player = players_.find(client);
    if (player == players_.end()) {
        std::vector<std::string_view> names(players_.size());
        std::ranges::transform(players_, names.begin(), [](const auto& each) { return std::string_view(each.first); });
        std::ranges::stable_sort(names, {}, [&](std::string_view name) { return edits_between(client, name); });
        return Error{
            fmt::format("the trace has no client '{}'; it has {}", client, names.empty() ? "none" : first_few(names))};
    }
    Result<Question> question = find_subject(subject);
    if (question) {
        question->client = client;
        question->connection = player->second;
    }
    return question;
}

}  // namespace sheaf::trace
