#include <sheaf/observers/trace_record.hpp>
#include <sheaf/readers/bunch_reader.hpp>
#include <sheaf/readers/record_reader.hpp>

#include <cstdint>
#include <utility>

namespace sheaf::detail {
namespace {

template <class T>
std::vector<T> read_records(Value::List&& list, T (*read)(Value&, std::string&), std::string& error) {
    std::vector<T> items;
    for (Value& record : list) {
        if (!error.empty()) break;
        items.push_back(read(record, error));
    }
    return items;
}

TracedExport read_export_record(Value& record, std::string& error) {
    RecordReader in(record, "an export", error);
    return {.guid = in.need("guid").guid("guid"), .outer = in.guid("outer"), .name = in.text("name")};
}

TracedCall read_call_record(Value& record, std::string& error) {
    RecordReader in(record, "an RPC", error);
    TracedCall call{
        .name = in.need("name").text("name"), .reliable = in.flag("reliable"), .arguments = {in.list("args")}};
    if (in.has("request")) call.request = in.natural("request");
    if (in.has("id")) call.id = in.natural("id");
    return call;
}

std::string read_group_kind(Value& kind, std::string& error) {
    if (const auto* name = kind.as<std::string>()) return *name;
    error = "\"group_kinds\" of a bunch must be an array of strings";
    return {};
}

TracedBlock read_block_record(Value& record, std::string& error) {
    RecordReader in(record, "a block", error);
    TracedBlock block{.guid = in.need("guid").guid("guid"),
                      .class_name = in.text("class"),
                      .outer = in.guid("outer"),
                      .bits = in.size("bits"),
                      .properties = in.record("properties"),
                      .calls = read_records(in.list("rpcs"), read_call_record, error),
                      .number = in.natural("number"),
                      .is_hidden = in.flag("hidden"),
                      .has_moved = in.flag("moved")};
    if (in.flag("created")) block.kind = BlockKind::create;
    if (in.flag("bound")) block.kind = BlockKind::bind;
    if (in.flag("deleted")) block.kind = BlockKind::remove;
    return block;
}

CloseReason read_close_member(std::string_view name, std::string& error) {
    for (const auto reason :
         {CloseReason::none, CloseReason::destroyed, CloseReason::irrelevant, CloseReason::travel}) {
        if (name == name_of(reason)) return reason;
    }
    if (error.empty()) error = "\"close\" of a bunch must be null, destroyed, irrelevant or travel";
    return CloseReason::none;
}

}  // namespace

std::optional<TracedBunch> read_bunch_record(Value record, std::string& error) {
    error.clear();
    RecordReader in(record, "a bunch", error);
    TracedBunch bunch;
    bunch.tick = in.need("tick").natural("tick");
    const std::string direction = in.need("dir").text("dir");
    bunch.sent = direction == "send";
    if (error.empty() && !bunch.sent && direction != "recv") error = "\"dir\" of a bunch must be send or recv";
    bunch.connection = static_cast<std::uint32_t>(in.need("conn").natural("conn", UINT32_MAX));
    bunch.packet = in.need("packet").natural("packet");
    if (in.has("channel")) bunch.channel = static_cast<std::uint32_t>(in.natural("channel", UINT32_MAX));
    bunch.actor = in.need("actor").guid("actor");
    bunch.bits = in.need("bits").size("bits");
    bunch.open = in.flag("open");
    bunch.close = read_close_member(in.text("close"), error);
    bunch.reliable = in.flag("reliable");
    bunch.superseded = in.flag("superseded");
    if (in.has("part")) {
        Value part{in.record("part")};
        RecordReader numbers(part, "a part", error);
        bunch.part = {.index = static_cast<std::size_t>(numbers.natural("index", UINT32_MAX)),
                      .count = static_cast<std::size_t>(numbers.natural("count", UINT32_MAX))};
    }
    bunch.reliable_id = in.natural("reliable_id");
    if (in.has("joint")) {
        Value joint{in.record("joint")};
        RecordReader tag(joint, "a joint", error);
        bunch.joint = {tag.need("id").natural("id"), tag.need("parts").size("parts"), tag.flag("applied")};
    }
    bunch.group_kinds = read_records(in.list("group_kinds"), read_group_kind, error);
    if (in.has("spawn_key")) bunch.spawn_key = static_cast<std::uint32_t>(in.natural("spawn_key", UINT32_MAX));
    bunch.exports = read_records(in.list("exports"), read_export_record, error);
    bunch.archetype = in.guid("archetype");
    bunch.level = in.guid("level");
    bunch.spawn = in.record("spawn");
    bunch.blocks = read_records(in.list("blocks"), read_block_record, error);
    if (!error.empty()) return std::nullopt;
    return bunch;
}

}  // namespace sheaf::detail
