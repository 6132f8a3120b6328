#include <sheaf/observers/json.hpp>
#include <sheaf/readers/dump_reader.hpp>

#include <fmt/format.h>

#include <utility>

namespace sheaf::detail {
namespace {

/// Wide enough, on the platforms that Sheaf supports, to hold every 64-bit integer exactly.
std::optional<long double> dumped_number(const Value& value) {
    if (const auto* number = value.as<std::uint64_t>()) return static_cast<long double>(*number);
    if (const auto* number = value.as<std::int64_t>()) return static_cast<long double>(*number);
    if (const auto* number = value.as<double>()) return *number;
    return std::nullopt;
}

std::string dumped_excerpt(const Value& value) {
    constexpr std::size_t max_bytes = 120;
    std::string json = to_json(value);
    if (json.size() <= max_bytes) return json;
    std::size_t end = max_bytes;
    while ((static_cast<unsigned char>(json[end]) & 0xc0U) == 0x80) --end;
    return fmt::format("{}... ({} bytes)", json.substr(0, end), json.size());
}

/// The member called `name`. Two dumps list members in the same order unless a tool has sorted one of them.
const Value* dumped_member(const Value::Record& record, const std::string& name, std::size_t likely_index) {
    if (likely_index < record.size() && record[likely_index].name == name) return &record[likely_index].value;
    for (const Value::Field& field : record) {
        if (field.name == name) return &field.value;
    }
    return nullptr;
}

class DumpComparison {
public:
    DumpComparison(const StateDump& server, const StateDump& client)
        : server_(server), client_(client), name_(json_escaped(client.client)) {}

    std::vector<std::string> run() && {
        const std::optional<std::set<NetGuid>> view = find_view();
        if (!view) {
            return {
                fmt::format("the server has no view for \"{}\", so that client was not connected at the end", name_)};
        }
        for (const NetGuid guid : *view) compare_viewed(guid);
        for (const auto& [guid, object] : client_.objects) {
            if (view->contains(guid)) continue;
            differences_.push_back(
                fmt::format("{} holds {}, which {}", name_, label(guid, object),
                            server_.objects.contains(guid) ? "is not in its view" : "the server does not have"));
        }
        return std::move(differences_);
    }

private:
    std::optional<std::set<NetGuid>> find_view() const {
        if (client_.is_replay) {
            std::set<NetGuid> all;
            for (const auto& [guid, object] : server_.objects) all.insert(guid);
            return all;
        }
        const auto view = server_.views.find(client_.client);
        return view != server_.views.end() ? std::optional(view->second) : std::nullopt;
    }

    static std::string label(NetGuid guid, const DumpedObject& object) {
        return fmt::format("#{} {}", guid.value, json_escaped(object.path));
    }

    void compare_viewed(NetGuid guid) {
        const auto original = server_.objects.find(guid);
        const auto copy = client_.objects.find(guid);
        if (original == server_.objects.end()) {
            differences_.push_back(
                fmt::format("the view of {} has #{}, which the server does not have", name_, guid.value));
        } else if (copy == client_.objects.end()) {
            differences_.push_back(fmt::format("{} lacks {}", name_, label(guid, original->second)));
        } else {
            subject_ = label(guid, original->second);
            compare_objects(original->second, copy->second);
        }
    }

    void compare_objects(const DumpedObject& original, const DumpedObject& copy) {
        compare_values("its kind", {original.kind}, {copy.kind});
        compare_values("its class", {original.class_name}, {copy.class_name});
        compare_values("its path", {original.path}, {copy.path});
        compare_guids("its outer", original.outer, copy.outer);
        compare_guids("its collection", original.collection, copy.collection);
        for (std::size_t i = 0; i < copy.properties.size(); ++i) {
            const auto& [name, value] = copy.properties[i];
            if (const Value* expected = dumped_member(original.properties, name, i)) {
                compare_values(json_escaped(name), *expected, value);
            } else {
                differ(json_escaped(name), "absent", dumped_excerpt(value));
            }
        }
        for (std::size_t i = 0; client_.is_replay && i < original.properties.size(); ++i) {
            const auto& [name, value] = original.properties[i];
            if (dumped_member(copy.properties, name, i) == nullptr)
                differ(json_escaped(name), dumped_excerpt(value), "absent");
        }
    }

    void compare_guids(std::string_view what, NetGuid original, NetGuid copy) {
        const auto show = [](NetGuid guid) { return guid ? fmt::format("#{}", guid.value) : "none"; };
        if (original != copy) differ(what, show(original), show(copy));
    }

    /// Reports the first place where they differ, and gives whether they are equal.
    bool compare_values(const std::string& what, const Value& original, const Value& copy) {
        // A pass through a tool such as jq turns 1.0 into 1.
        if (original == copy || (dumped_number(copy) && dumped_number(original) == dumped_number(copy))) return true;
        if (original.as<Value::List>() != nullptr && copy.as<Value::List>() != nullptr) {
            return compare_lists(what, *original.as<Value::List>(), *copy.as<Value::List>());
        }
        if (original.as<Value::Record>() != nullptr && copy.as<Value::Record>() != nullptr) {
            return compare_records(what, *original.as<Value::Record>(), *copy.as<Value::Record>());
        }
        return differ(what, dumped_excerpt(original), dumped_excerpt(copy));
    }

    bool compare_lists(const std::string& what, const Value::List& original, const Value::List& copy) {
        if (original.size() != copy.size()) {
            return differ("the length of " + what, std::to_string(original.size()), std::to_string(copy.size()));
        }
        for (std::size_t i = 0; i < copy.size(); ++i) {
            if (!compare_values(fmt::format("{}[{}]", what, i), original[i], copy[i])) return false;
        }
        return true;
    }

    bool compare_records(const std::string& what, const Value::Record& original, const Value::Record& copy) {
        for (std::size_t i = 0; i < original.size(); ++i) {
            const Value* member = dumped_member(copy, original[i].name, i);
            if (member == nullptr || original.size() != copy.size()) break;
            if (!compare_values(what + "." + json_escaped(original[i].name), original[i].value, *member)) return false;
            if (i + 1 == original.size()) return true;
        }
        return differ(what, dumped_excerpt({original}), dumped_excerpt({copy}));
    }

    bool differ(std::string_view what, std::string_view original, std::string_view copy) {
        differences_.push_back(
            fmt::format("{}: {} is {} on the server, but {} on {}", subject_, what, original, copy, name_));
        return false;
    }

    const StateDump& server_;
    const StateDump& client_;
    std::string name_;
    std::string subject_;
    std::vector<std::string> differences_;
};

}  // namespace

std::vector<std::string> compare_dumps(const StateDump& server, const StateDump& client) {
    return DumpComparison(server, client).run();
}

std::vector<std::string> compare_dumps(std::string_view server_dump, std::string_view client_dump,
                                       std::string_view client_name) {
    std::string error;
    const std::optional<StateDump> server = read_dump(server_dump, NetRole::authority, error);
    if (!server) return {"cannot read the server's dump: " + error};
    std::optional<StateDump> client = read_dump(client_dump, NetRole::proxy, error);
    if (!client) return {"cannot read the client's dump: " + error};
    if (!client_name.empty()) client->client = as_valid_utf8(client_name);
    return compare_dumps(*server, *client);
}

}  // namespace sheaf::detail
