#include <sheaf/core/base/version.hpp>
#include <sheaf/observers/json.hpp>
#include <sheaf/observers/state_dump.hpp>
#include <sheaf/readers/dump_reader.hpp>
#include <sheaf/readers/json_reader.hpp>
#include <sheaf/readers/record_reader.hpp>

#include <fmt/format.h>

#include <utility>

namespace sheaf::detail {
namespace {

/// Why the rest cannot be read as a dump in that role. Empty if it can.
std::string dump_refusal(std::uint64_t format, std::string_view role, NetRole expected) {
    if (format != dump_format) {
        return fmt::format("it is a dump of format {}, and Sheaf {} reads format {}", format, SHEAF_SDK_VERSION,
                           dump_format);
    }
    if (role != "authority" && role != "proxy") return "\"role\" of the dump must be authority or proxy";
    if (expected == NetRole::authority && role == "proxy") return "it is a client's dump, not a server's";
    if (expected == NetRole::proxy && role == "authority") return "it is a server's dump, not a client's";
    return {};
}

void read_dumped_objects(Value::List records, StateDump& dump, std::string& error) {
    for (Value& record : records) {
        RecordReader in(record, "an object", error);
        const NetGuid guid = in.need("guid").guid("guid");
        DumpedObject object{.kind = in.need("kind").text("kind"),
                            .class_name = in.need("class").text("class"),
                            .path = in.need("path").text("path"),
                            .outer = in.guid("outer"),
                            .collection = in.guid("collection"),
                            .properties = in.need("properties").record("properties")};
        if (!error.empty()) return;
        if (!dump.objects.emplace(guid, std::move(object)).second) {
            error = fmt::format("it lists GUID {} twice", guid.value);
        }
    }
}

void read_dumped_views(const Value::Record& views, StateDump& dump, std::string& error) {
    for (const auto& [name, guids] : views) {
        std::set<NetGuid>& view = dump.views[name];
        const auto* list = guids.as<Value::List>();
        bool valid = list != nullptr;
        for (std::size_t i = 0; valid && i < list->size(); ++i) {
            const auto* guid = (*list)[i].as<std::uint64_t>();
            valid = guid != nullptr;
            if (valid) view.insert({*guid});
        }
        if (!valid && error.empty()) error = fmt::format("the view of {} must be an array of GUIDs", to_json({name}));
    }
}

}  // namespace

std::optional<StateDump> read_dump(std::string_view text, NetRole role, std::string& error) {
    error.clear();
    if (text.starts_with(R"({"type":"header")")) {
        error = "it is a trace, not a state dump";
        return std::nullopt;
    }
    std::optional<Value> root = parse_json(text, error);
    if (!root) return std::nullopt;

    RecordReader in(*root, "the dump", error);
    const std::uint64_t format = in.need("format").natural("format");
    if (!error.empty()) return std::nullopt;
    error = dump_refusal(format, in.text("role"), role);

    StateDump dump{.client = in.text("client"), .tick = in.natural("tick"), .is_replay = in.flag("replay")};
    read_dumped_objects(in.need("objects").list("objects"), dump, error);
    if (role == NetRole::authority) read_dumped_views(in.need("views").record("views"), dump, error);
    if (!error.empty()) return std::nullopt;
    return dump;
}

}  // namespace sheaf::detail
