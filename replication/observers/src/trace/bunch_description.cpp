#include "trace/bunch_description.hpp"

#include "trace/value_description.hpp"
#include "values/object_lookup.hpp"

#include <sheaf/core/detail/world_access.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace sheaf::detail {
namespace {

/// Lays the spans end to end over the bits, and joins neighbours that mean the same. What is left becomes `rest`.
TracedBits map_bits(BitView bits, std::vector<TracedSpan> spans, std::string_view rest) {
    TracedBits map{.bits = bits.size};
    for (std::size_t start = 0; start < bits.size; start += 8) {
        const auto size = static_cast<unsigned>(std::min<std::size_t>(8, bits.size - start));
        fmt::format_to(std::back_inserter(map.hex), "{:02x}", bits.load(start, size));
    }

    spans.push_back({.bits = bits.size, .what = rest});
    std::size_t covered = 0;
    for (TracedSpan& span : spans) {
        span.bits = std::min(span.bits, bits.size - covered);
        if (span.bits == 0) continue;
        span.offset = std::exchange(covered, covered + span.bits);
        TracedSpan* last = map.spans.empty() ? nullptr : &map.spans.back();
        if (last != nullptr && last->what == span.what && last->guid == span.guid && last->name.empty() &&
            span.name.empty())
            last->bits += span.bits;
        else
            map.spans.push_back(std::move(span));
    }
    return map;
}

void add_exports(BodyDescription& out, const DecodedBunch& body) {
    for (const Export& entry : body.exports) out.record.exports.push_back({entry.guid, entry.outer, entry.name});
    std::size_t first = 0;
    for (const auto& [guid, end, bits] : body.export_chains) {
        const bool has_path = std::exchange(first, end) < end;
        out.spans.push_back(
            {.bits = bits, .what = "export", .guid = guid, .name = has_path ? body.exports[end - 1].name : ""});
    }
    out.spans.push_back({.bits = 1, .what = "end"});
}

/// Returns the actor's fields that are not spawn data.
std::span<const Field> add_spawn(BodyDescription& out, const Content& content, const BunchVocabulary& vocabulary) {
    const Block& actor = content.blocks.front();
    std::span<const Field> fields = content.fields_of(actor);
    out.spans.push_back({.bits = content.spawn_head_bits, .what = "spawn", .guid = actor.guid});
    if (content.spawn->kind != SpawnKind::spawned) return fields;

    out.record.archetype = content.spawn->type;
    out.record.level = content.spawn->outer;
    for (std::size_t index = 0; index < transform_properties; ++index) {
        TracedSpan& span = out.spans.emplace_back(TracedSpan{.bits = 1, .what = "spawn", .guid = actor.guid});
        if (fields.empty() || fields.front().index != index) continue;
        span.bits = fields.front().bits;
        span.name = out.record.spawn.emplace_back(vocabulary.describe(actor, fields.front())).name;
        fields = fields.subspan(1);
    }
    return fields;
}

void add_block(BodyDescription& out, const Block& block, std::span<const Field> fields,
               const BunchVocabulary& vocabulary) {
    TracedBlock& described = out.record.blocks.emplace_back(
        TracedBlock{.guid = block.guid, .kind = block.kind, .outer = block.outer, .bits = block.bits});
    if (block.kind == BlockKind::create || block.kind == BlockKind::bind) described.number = block.number;
    described.is_hidden = block.kind == BlockKind::remove && block.is_hidden;
    described.has_moved = block.kind == BlockKind::create && block.has_moved;
    described.class_name = vocabulary.class_name(block);

    const std::size_t header = out.spans.size();
    out.spans.push_back({.bits = block.bits, .what = "block", .guid = block.guid});
    for (const Field& field : fields) {
        const std::string& name = described.properties.emplace_back(vocabulary.describe(block, field)).name;
        out.spans.push_back({.bits = field.bits, .what = "field", .guid = block.guid, .name = name});
        out.spans[header].bits -= field.bits;
    }
}

void add_call(BodyDescription& out, NetGuid target, NamedCall named, std::size_t bits) {
    std::vector<TracedBlock>& blocks = out.record.blocks;
    auto block = std::ranges::find(blocks, target, &TracedBlock::guid);
    if (block == blocks.end())
        block = blocks.insert(block, {.guid = target, .class_name = std::move(named.class_name)});
    block->bits += bits;

    out.record.reliable = out.record.reliable || named.call.reliable;
    out.spans.push_back({.bits = bits, .what = "call", .guid = target, .name = named.call.name});
    block->calls.push_back(std::move(named.call));
}

NamedCall name_call(const Class& type, std::size_t index, const Blob& arguments) {
    if (index >= type.info().rpcs.size()) return {type.class_name(), unknown_call(index).call};
    const Rpc& rpc = type.info().rpcs[index];
    return {type.class_name(), {rpc.name, rpc.reliable, blob_to_value(arguments, *rpc.type, {}, type.engine())}};
}

class LiveVocabulary final : public BunchVocabulary {
public:
    LiveVocabulary(const ChannelContext& channel, bool is_superseded)
        : channel_(channel), is_superseded_(is_superseded) {}

    [[nodiscard]] std::string class_name(const Block& block) const override {
        return block.layout != nullptr ? block.type()->class_name() : std::string();
    }
    [[nodiscard]] Value::Field describe(const Block& block, const Field& field) const override {
        const ObjectCopy* held = is_superseded_ ? nullptr : channel_.find(block.guid);
        return {block.layout->properties[field.index].name, field_to_value(*block.layout, field, held)};
    }
    [[nodiscard]] NamedCall describe(const Call& call, const Content& content) const override {
        const auto block = std::ranges::find(content.blocks, call.target, &Block::guid);
        if (block != content.blocks.end() && block->layout != nullptr)
            return name_call(*block->type(), call.rpc, call.arguments);
        const ObjectCopy* known = channel_.find(call.target);
        return known != nullptr ? name_call(known->layout->type, call.rpc, call.arguments) : unknown_call(call.rpc);
    }

private:
    const ChannelContext& channel_;
    bool is_superseded_;
};

}  // namespace

NamedCall unknown_call(std::size_t rpc) {
    return {.call = {.name = "#" + std::to_string(rpc)}};
}

BodyDescription describe_body(const DecodedBunch& body, BunchForm form, const ChannelContext& channel,
                              bool is_superseded) {
    return describe_body(body, form, LiveVocabulary(channel, is_superseded));
}

BodyDescription describe_body(const DecodedBunch& body, BunchForm form, const BunchVocabulary& vocabulary) {
    const Content& content = body.content;
    const BunchHeader& header = body.header;
    const bool closes = header.close != CloseReason::none;
    BodyDescription out{{.actor = content.blocks.front().guid,
                         .open = header.open,
                         .close = header.close,
                         .reliable = header.open || closes}};
    out.record.group_kinds = header.group_kinds;
    out.record.spawn_key = header.spawn_key;

    if (form != BunchForm::plain && form != BunchForm::repeat) {
        out.spans.push_back({.bits = body.header_bits, .what = "header"});
        add_exports(out, body);
    }
    for (const Block& block : content.blocks) {
        const bool is_spawned = content.spawn && &block == &content.blocks.front();
        add_block(out, block, is_spawned ? add_spawn(out, content, vocabulary) : content.fields_of(block), vocabulary);
    }
    out.spans.push_back({.bits = 1, .what = "end"});
    if (content.spawn && content.spawn->kind == SpawnKind::subsystem) {
        out.record.blocks.front().kind = BlockKind::create;
        out.record.blocks.front().outer = content.spawn->outer;
    }
    for (const auto& [call, sequence, bits] : body.calls) {
        NamedCall named = vocabulary.describe(call, content);
        named.call.id = sequence;
        add_call(out, call.target, std::move(named), bits);
    }

    // Only a reliable bunch closes a channel with state or calls. Any other close has just an empty block.
    if (closes && form != BunchForm::fragment) out.record.blocks.clear();
    return out;
}

TracedBunch describe_bunch(const BunchFrame& frame, BodyDescription body, BitView joined) {
    TracedBunch record = std::move(body.record);
    record.channel = frame.channel;
    record.bits = frame.bits.size;
    record.reliable = record.reliable || frame.fragment;
    if (frame.fragment) record.reliable_id = frame.fragment->message_id;
    if (frame.joint) record.joint = {frame.joint->id, frame.joint->parts, frame.bits.size == 0};
    if (!record.was_on_wire()) {
        record.body = map_bits(joined, std::move(body.spans), "end");
        return record;
    }
    const bool is_split = frame.fragment && frame.fragment->count > 1;
    if (is_split) record.part = {frame.fragment->index, frame.fragment->count};

    std::vector<TracedSpan> spans{{.bits = frame.channel_bits, .what = "channel"},
                                  {.bits = frame.header_bits, .what = "header"}};
    const bool is_opaque = is_split || body.spans.empty();
    if (!is_opaque)
        std::ranges::move(body.spans, std::back_inserter(spans));
    else if (!body.spans.empty())
        record.body = map_bits(joined, std::move(body.spans), "end");
    record.wire = map_bits(frame.bits, std::move(spans), is_opaque ? "part" : "end");
    return record;
}

BodyDescription describe_call(const CallView& call, std::optional<std::uint64_t> id) {
    const Class& type = call.target.type();
    NamedCall named = name_call(type, call.rpc, call.arguments);
    named.call.id = id;
    if (type.info().rpcs[call.rpc].request != nullptr) named.call.request = id;
    return describe_call(channel_head_of(call.target).net_guid(), call.target.net_guid(), std::move(named), call.bits);
}

BodyDescription describe_call(NetGuid actor, NetGuid target, NamedCall named, std::size_t bits) {
    BodyDescription out{{.actor = actor}};
    add_call(out, target, std::move(named), bits);
    return out;
}

TracedBunch describe_piece(const PieceView& piece, const BodyDescription* call) {
    TracedBunch record = call != nullptr ? call->record : TracedBunch{.reliable = true};
    record.packet = piece.packet;
    record.bits = piece.bits.size;
    std::vector<TracedSpan> spans{{.bits = piece.bits.size - piece.payload_bits, .what = "header"}};
    if (call != nullptr && call->spans.front().bits == piece.payload_bits) spans.push_back(call->spans.front());
    record.wire = map_bits(piece.bits, std::move(spans), "part");
    return record;
}

}  // namespace sheaf::detail
