#include "why/name_lookup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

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

std::string nearest_first(std::string_view typed, const std::vector<std::string_view>& names) {
    std::multimap<std::size_t, std::string_view> sorted;
    for (const std::string_view name : names) sorted.emplace(edits_between(typed, name), name);
    std::vector<std::string_view> ordered;
    ordered.reserve(sorted.size());
    for (const auto& [edits, name] : sorted) ordered.push_back(name);
    return ordered.empty() ? "none" : first_few(ordered);
}

bool is_near(std::string_view typed, std::size_t edits) {
    return edits <= 1 + typed.size() / 4;
}

/// As in `; did you mean yard/Door?`. Empty if nothing is near.
std::string suggest_subjects(const MatchIndex& index, std::string_view name) {
    std::multimap<std::size_t, std::string_view> similar;
    for (const TracedObject* object : index.objects()) {
        const std::string_view last = last_name_in(object->path);
        const std::size_t edits = std::min(edits_between(name, last), edits_between(name, object->class_name));
        if (is_near(name, edits) || last.find(name) != std::string_view::npos) similar.emplace(edits, object->path);
    }
    std::vector<std::string_view> names;
    names.reserve(similar.size());
    for (const auto& [edits, path] : similar) names.push_back(path);
    for (const auto& [class_name, type] : index.classes().all()) {
        if (similar.empty() && is_near(name, edits_between(name, class_name))) names.emplace_back(class_name);
    }
    return names.empty() ? "" : "; did you mean " + first_few(names) + "?";
}

/// For a class that a module lists.
std::string_view cause_of_no_instance(const ClassTable& classes, std::string_view name) {
    if (classes[name].only_on == "client")
        return "it is client_only(), so only clients have one, and nothing of it replicates";
    if (classes[name].is_abstract) return "it is abstract, and no class that derives from it has an object either";
    if (classes.derives_from(name, "Subsystem")) {
        return "no collection made one. Either no Manager for its base class exists, or its should_create said no, or "
               "that Manager's collection is driven by hand";
    }
    if (classes.derives_from(name, "Actor")) return "the server has not spawned one, and no loaded level places one";
    return "the server has not created one inside an actor or a subsystem";
}

Error unknown_subject(const MatchIndex& index, std::string_view subject) {
    const ClassTable& classes = index.classes();
    const std::string since = index.began_at() > 0 ? fmt::format(", which begins at tick {},", index.began_at()) : "";
    if (classes[subject].is_listed) {
        return {fmt::format("the class {} is loaded, but the trace{} has no object of it: {}", subject, since,
                            cause_of_no_instance(classes, subject))};
    }
    const std::string hint = suggest_subjects(index, last_name_in(subject));
    std::string message = fmt::format("the trace{} has no object '{}'{}", since, subject, hint);
    // A path, a GUID and the name of a spawned object are no class's name.
    const bool may_be_class = !subject.empty() && std::isalpha(static_cast<unsigned char>(subject.front())) != 0 &&
                              subject.find('/') == std::string_view::npos &&
                              subject[subject.find_last_not_of("0123456789")] != '_';
    if (!may_be_class) return {message};

    message += hint.empty() ? ". " : " ";
    if (classes.modules().empty()) return {message + "If it is a class, check that a module lists it"};
    return {
        fmt::format("{}If it is a class, no module lists it: add module.add<{}>() to a SHEAF_MODULE that the server "
                    "loads ({})",
                    message, subject, fmt::join(classes.modules(), ", "))};
}

Error unknown_member(const TracedObject& object, const TracedClass& type, std::string_view name) {
    if (std::ranges::find(type.fields, name) != type.fields.end()) {
        return {fmt::format("{}.{} is listed with field(), which does not replicate; list it with property() instead",
                            object.class_name, name)};
    }
    std::vector<std::string_view> names(object.properties.begin(), object.properties.end());
    for (const TracedRpc& rpc : type.rpcs) names.emplace_back(rpc.name);
    // Sheaf's own members, such as `location:marks`, are seldom what was meant.
    std::erase_if(names, [](std::string_view each) { return each.find(':') != std::string_view::npos; });
    return {fmt::format("{} has no replicated property or call '{}', only what its class's describe() lists: {}",
                        object.path, name, nearest_first(name, names))};
}

}  // namespace

Result<TracedPlayer> find_player(const MatchIndex& index, std::string_view name) {
    const auto& players = index.players();
    if (const auto found = players.find(name); found != players.end()) return found->second;
    if (name.empty() && players.size() == 1) return players.begin()->second;
    if (players.empty()) return Error{"the trace has no client: none has joined, and a local player is sent nothing"};

    std::vector<std::string_view> names;
    names.reserve(players.size());
    for (const auto& [each, player] : players) names.emplace_back(each);
    if (name.empty()) return Error{"name the player with --client; the trace has " + first_few(names)};
    const std::string cause = index.began_at() > 0
                                  ? fmt::format("has not joined, or left before tick {}", index.began_at())
                                  : "has not joined";
    return Error{fmt::format("the trace has no client '{}': that player {}; it has {}", name, cause,
                             nearest_first(name, names))};
}

Result<Question> find_subject(const MatchIndex& index, std::string_view subject, const TracedPlayer& player) {
    // A name may hold a dot too.
    std::vector<const TracedObject*> found = index.matches(subject);
    std::string_view member;
    if (const std::size_t dot = subject.rfind('.'); found.empty() && dot != std::string_view::npos) {
        member = subject.substr(dot + 1);
        subject = subject.substr(0, dot);
        found = index.matches(subject);
    }
    if (found.empty()) return unknown_subject(index, subject);
    if (found.size() > 1) {
        std::ranges::stable_partition(found, [](const TracedObject* each) { return !each->gone_at; });
        std::vector<std::string_view> paths(found.size());
        std::ranges::transform(found, paths.begin(), &TracedObject::path);
        return Error{fmt::format("'{}' could be {}", subject, first_few(paths))};
    }

    const TracedObject& object = *found.front();
    const TracedClass& type = index.classes()[object.class_name];
    Question question{.object = &object, .client = player.name, .connection = player.connection};
    if (member.ends_with("()")) member.remove_suffix(2);
    question.rpc = type.find_rpc(member);
    if (member.empty() || question.rpc != nullptr) return question;
    question.property = member;
    if (!object.reason.empty() || std::ranges::find(object.properties, member) != object.properties.end())
        return question;
    return unknown_member(object, type, member);
}

}  // namespace sheaf::trace
