#include "wire/trace_bits.hpp"

#include "wire/bunch_codec.hpp"
#include "wire/export_codec.hpp"
#include "wire/guid_codec.hpp"

#include <sheaf/core/detail/world_access.hpp>

#include <algorithm>
#include <utility>

namespace sheaf::detail {
namespace {

using Spans = std::vector<TracedSpan>;

std::size_t value_bits(const Property& property, const Field& field, bool whole) {
    BitWriter out;
    write_field_value(out, property, field, whole);
    return out.size();
}

/// Gives the actor's fields that are not spawn data.
std::span<const Field> measure_spawn(Spans& spans, const Content& content, const Spawn& spawn) {
    const Block& actor = content.blocks.front();
    BitWriter head;
    write_spawn_head(head, spawn, actor.guid, content.sibling_of);
    spans.push_back({.bits = head.size(), .what = "spawn", .guid = actor.guid});

    std::span<const Field> fields = content.fields_of(actor);
    for (std::size_t index = 0; spawn.kind == SpawnKind::spawned && index < transform_properties; ++index) {
        TracedSpan& span = spans.emplace_back(TracedSpan{.bits = 1, .what = "spawn", .guid = actor.guid});
        if (fields.empty() || fields.front().index != index) continue;
        const Property& property = actor.type->info().properties[index];
        span.bits += value_bits(property, fields.front(), true);
        span.name = property.name;
        fields = fields.subspan(1);
    }
    return fields;
}

void measure_block(Spans& spans, const Block& block, std::span<const Field> fields, bool whole, std::size_t index) {
    const std::size_t header = spans.size();
    spans.push_back({.bits = block.bits, .what = "block", .guid = block.guid});
    for (const Field& field : fields) {
        const Property& property = block.type->info().properties[field.index];
        // The gap in the index, the value, and the flag that says whether another follows.
        const std::size_t bits =
            varint_bits(field.index - std::exchange(index, field.index + 1)) + value_bits(property, field, whole) + 1;
        spans.push_back({.bits = bits, .what = "field", .guid = block.guid, .name = property.name});
        spans[header].bits -= std::min(bits, spans[header].bits);
    }
}

void measure_repeat(Spans& spans, const Content& content) {
    const Block& actor = content.blocks.front();
    for (const Field& field : content.fields) {
        const Property& property = actor.type->info().properties[field.index];
        BitWriter out;
        write_bare_value(out, property, field);
        spans.push_back({.bits = out.size(), .what = "field", .guid = actor.guid, .name = property.name});
    }
}

/// Lays spans end to end over a run of bits.
class BitMapper {
public:
    explicit BitMapper(BitView bits) : in(bits) {
        map_.bits = bits.size;
        map_.hex = to_hex(bits);
    }

    void add(TracedSpan span) {
        // A peer may encode a value at more or less length than we would.
        span.bits = std::min(span.bits, map_.bits - covered_);
        if (span.bits == 0) return;
        span.offset = std::exchange(covered_, covered_ + span.bits);
        TracedSpan* last = map_.spans.empty() ? nullptr : &map_.spans.back();
        const bool continues = last != nullptr && last->what == span.what && last->guid == span.guid &&
                               last->name.empty() && span.name.empty();
        if (continues)
            last->bits += span.bits;
        else
            map_.spans.push_back(std::move(span));
    }
    /// The span is what `in` has read since the last one.
    void add_read(TracedSpan span) {
        span.bits = in.position() - covered_;
        add(std::move(span));
    }
    void add_body(const Spans& content, bool has_header = true) {
        if (has_header) read_bunch_header(in);
        add_read({.what = "header"});
        for (std::vector<Export> chain; in.read_bool(); chain.clear()) {
            const NetGuid guid = read_export(in, chain);
            add_read({.what = "export", .guid = guid, .name = chain.empty() ? "" : chain.back().name});
        }
        add_read({.what = "end"});
        for (const TracedSpan& span : content) add(span);
    }
    /// Whatever is left becomes one last span.
    TracedBits finish(std::string_view rest) {
        add({.bits = map_.bits, .what = rest});
        return std::move(map_);
    }

    BitReader in;

private:
    static std::string to_hex(BitView bits) {
        constexpr std::string_view digits = "0123456789abcdef";
        std::string text;
        for (std::size_t start = 0; start < bits.size; start += 8) {
            const std::uint64_t byte =
                bits.load(start, static_cast<unsigned>(std::min<std::size_t>(8, bits.size - start)));
            text += digits[byte >> 4U];
            text += digits[byte & 15U];
        }
        return text;
    }

    TracedBits map_;
    std::size_t covered_ = 0;
};

}  // namespace

void measure_content(TracedBunch& traced, const Content& content) {
    Spans& spans = traced.content_spans;
    if (content.repeats_shape) return measure_repeat(spans, content);
    const Block& actor = content.blocks.front();
    const bool has_transform = content.spawn && content.spawn->kind == SpawnKind::spawned;
    measure_block(spans, actor,
                  content.spawn ? measure_spawn(spans, content, *content.spawn) : content.fields_of(actor),
                  content.is_whole(actor), has_transform ? transform_properties : 0);
    for (const Block& block : std::span(content.blocks).subspan(1)) {
        measure_block(spans, block, content.fields_of(block), content.is_whole(block), 0);
    }
    spans.push_back({.bits = 1, .what = "end"});
}

void trace_bits(TracedBunch& traced, BitView bits, std::size_t channel_bits) {
    BitMapper mapper(bits);
    mapper.in.read_view(channel_bits);
    mapper.add_read({.what = "channel"});
    const BunchForm form = read_bunch_form(mapper.in);
    bool is_piece = false;
    if (form == BunchForm::part) {
        BitReader ahead = mapper.in;
        const Fragment part = read_fragment(ahead);
        mapper.in.read_view(mapper.in.remaining() - part.bits.size);
        is_piece = part.count > 1 || traced.content_spans.empty();
    }
    mapper.add_read({.what = "header"});
    if (form == BunchForm::plain || form == BunchForm::repeat) {
        for (const TracedSpan& span : traced.content_spans) {
            if (span.what == "field") mapper.add(span);
        }
    } else if (!is_piece) {
        mapper.add_body(traced.content_spans, form != BunchForm::sibling);
    }
    traced.bits = bits.size;
    traced.wire = mapper.finish(is_piece ? "part" : "end");
}

void trace_body(TracedBunch& traced, BitView bits) {
    BitMapper mapper(bits);
    mapper.add_body(traced.content_spans);
    traced.body = mapper.finish("end");
}

void trace_piece(TracedBunch& traced, BitView bits, std::size_t call_bits) {
    BitMapper mapper(bits);
    mapper.add({.bits = bits.size - call_bits, .what = "header"});
    const bool is_whole = !traced.content_spans.empty() && traced.content_spans.front().bits == call_bits;
    if (is_whole) mapper.add(traced.content_spans.front());
    traced.bits = bits.size;
    traced.wire = mapper.finish("part");
}

}  // namespace sheaf::detail
