#include "authority/content_cache.hpp"

#include "authority/prefetch.hpp"
#include "wire/trace_bits.hpp"
#include "wire/trace_content.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/replication/limits.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

/// Beyond this, the bits that a repeated shape saves are not worth a second copy of the values.
constexpr std::size_t longest_repeat_bits = 1024;
constexpr std::size_t max_kept_arena_bits = std::size_t{8} << 22U;

ContainerEdit edit_since(const ContainerCopy& copy, Version baseline) {
    ContainerEdit edit{.replace = baseline == 0 || baseline < copy.forgotten_through};
    if (edit.replace) {
        for (const auto& [id, element] : copy.elements) edit.set.push_back({{id, element.order}, element.value});
        return edit;
    }
    std::vector<std::uint64_t> ids;
    for (auto each = copy.edits.rbegin(); each != copy.edits.rend() && each->version > baseline; ++each)
        ids.push_back(each->id);
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
    for (const std::uint64_t id : ids) {
        const auto element = copy.elements.find(id);
        if (element == copy.elements.end())
            edit.removed.push_back(id);
        else
            edit.set.push_back({{id, element->second.order}, element->second.value});
    }
    return edit;
}

}  // namespace

void ContentCache::start_tick() {
    entries_.clear();
    exports_.clear();
    // One huge value must not keep its memory for ever.
    if (arena_.size() > max_kept_arena_bits) arena_ = {};
    arena_.clear();
}

void ContentCache::prefetch_for(const ActorRecord& actor) const {
    if (actor.first_cached < entries_.size()) prefetch(entries_[actor.first_cached].key);
    actor.prefetch_values();
    history_.prefetch_newest(actor.history);
}

const EncodedContent& ContentCache::add(ActorRecord& actor, ContentKey key, std::uint32_t next) {
    actor.first_cached = static_cast<std::uint32_t>(entries_.size());
    EncodedContent& encoded =
        entries_.emplace_back(EncodedContent{.actor = &actor, .key = key, .next_for_actor = next});
    build(actor, encoded);
    ++counters_.encodes;
    return encoded;
}

void ContentCache::build(const ActorRecord& actor, EncodedContent& encoded) {
    const ContentKey& key = encoded.key;
    encoded.is_open = key.baseline == 0;
    encoded.is_complete = encoded.is_open || key.audience_changed || key.baseline < actor.visibility_changed_at;
    encoded.first_export = exports_.size();

    content_.clear();
    content_.blocks.push_back({.guid = actor.guid, .type = &actor.layout->type});
    if (encoded.is_open) add_spawn(actor);
    add_fields(actor, encoded, encoded.is_open);
    for (const auto& subobject : actor.subobjects) add_subobject(*subobject, encoded);
    add_removals(actor, encoded);

    encoded.export_count = exports_.size() - encoded.first_export;
    encoded.is_plain =
        !encoded.is_complete && content_.blocks.size() == 1 && !content_.fields.empty() && encoded.export_count == 0;
    if (content_.spawn) encoded.spawn = *content_.spawn;
    encoded.first_bit = arena_.size();
    encoded.spawn_head_bits = write_content(arena_, content_);
    encoded.bit_count = arena_.size() - encoded.first_bit;
    if (encoded.bit_count / 8 > limits::bunch_bytes) encoded.broken_limit = "limits::bunch_bytes";
    if (actor.subobjects.size() > limits::subobjects) encoded.broken_limit = "limits::subobjects";
    if (is_tracing_) encoded.traced = trace();
    if (encoded.is_plain && encoded.bit_count <= longest_repeat_bits) add_short_forms(encoded);
}

void ContentCache::add_short_forms(EncodedContent& encoded) {
    const auto in_a_word = [](BunchForm form, BitView bits) {
        const auto size = static_cast<unsigned>(bits.size);
        return size > 64 ? ShortUpdate::too_long : code_of(form).then({bits.load(0, size), size});
    };
    encoded.short_update.forms[0] = in_a_word(BunchForm::plain, plain_fields(bits(encoded)));
    encoded.short_update.shape = FieldShape::key_of(content_.fields);
    if (encoded.short_update.shape == 0) return;
    write_repeat_content(arena_, content_);
    encoded.value_bits = arena_.size() - encoded.first_bit - encoded.bit_count;
    encoded.short_update.forms[1] = in_a_word(BunchForm::repeat, bare_values(encoded));
    if (is_tracing_) encoded.traced_repeat = trace();
}

std::unique_ptr<TracedBunch> ContentCache::trace() const {
    auto traced = std::make_unique<TracedBunch>();
    trace_content(*traced, content_, true);
    measure_content(*traced, content_);
    return traced;
}

void ContentCache::add_spawn(const ActorRecord& actor) {
    const Class& type = actor.layout->type;
    Spawn& spawn = content_.spawn.emplace();
    if (actor.guid.is_static()) {
        spawn = {SpawnKind::placed, package_map_.assign(type)};
        need(actor.guid);
        if (actor.object != nullptr) need_local_inners(*actor.object);
    } else if (actor.is_actor) {
        spawn = {SpawnKind::spawned, package_map_.assign(*type.default_object()), actor.outer_guid};
    } else {
        spawn = {SpawnKind::subsystem, package_map_.assign(type), actor.outer_guid};
    }
    need(spawn.type);
    need(spawn.outer);
}

void ContentCache::need_local_inners(const Object& outer) {
    // References to these may have been sent while their actor was hidden, and wait for their paths.
    for_each_inner(outer, [&](const Object& inner) {
        if (!inner.net_guid().is_static()) return;
        if (!inner.is_replicated()) need(inner.net_guid(), true);
        need_local_inners(inner);
    });
}

void ContentCache::add_subobject(const ObjectRecord& record, EncodedContent& encoded) {
    const ContentKey& key = encoded.key;
    if ((record.has_departed && !key.with_departed) || !includes(record.audiences(), key.audience)) return;
    const bool whole = record.created_at > key.baseline || (encoded.is_complete && record.is_conditional());
    const bool must_be_listed = whole || encoded.is_complete;
    if (!must_be_listed && record.last_change <= key.baseline) return;

    Block block{.guid = record.guid, .type = &record.layout->type, .first_field = content_.fields.size()};
    if (whole && record.name) {
        block.kind = BlockKind::bind;
        need(*record.name);
    } else if (whole) {
        block.kind = BlockKind::create;
        block.class_guid = package_map_.assign(*block.type);
        if (record.outer != record.actor) block.outer = record.outer->guid;
        need(block.class_guid);
    }
    content_.blocks.push_back(block);
    add_fields(record, encoded, whole);
    if (!must_be_listed && content_.blocks.back().field_count == 0) content_.blocks.pop_back();
}

void ContentCache::add_removals(const ActorRecord& actor, const EncodedContent& encoded) {
    const auto remove = [&](NetGuid guid, AudienceSet audiences, const Export* name) {
        if (!includes(audiences, encoded.key.audience)) return;
        content_.blocks.push_back({.kind = BlockKind::remove, .guid = guid});
        if (name != nullptr) need(*name);
    };
    for (const Tombstone& tombstone : actor.tombstones) {
        const bool is_news = !encoded.is_open && tombstone.removed_at > encoded.key.baseline;
        if (is_news || (tombstone.name && encoded.is_complete)) {
            remove(tombstone.guid, tombstone.audiences, tombstone.name.get());
        }
    }
    if (!actor.has_departures) return;
    for (const auto& subobject : actor.subobjects) {
        if (subobject->has_departed && !subobject->outer->has_departed) {
            remove(subobject->guid, subobject->audiences(), subobject->name.get());
        }
    }
}

void ContentCache::add_fields(const ObjectRecord& record, EncodedContent& encoded, bool whole) {
    const ClassLayout& layout = *record.layout;
    const auto is_sent_whole = [&](std::size_t index) {
        return whole || (encoded.is_complete && layout.properties[index].visibility != Visibility::everyone);
    };
    const auto need_targets = [&](const Blob& blob) {
        if (blob.references.size() > limits::container_elements) encoded.broken_limit = "limits::container_elements";
        for (const NetGuid target : blob.references) need(target, true);
    };
    for (std::size_t index = 0; index < layout.properties.size(); ++index) {
        const Property& property = layout.properties[index];
        if (is_sent_whole(index) ? layout.is_default(record.values, index)
                                 : record.changed_at[index] <= encoded.key.baseline)
            continue;
        if (!includes(audiences_of(property.visibility), encoded.key.audience)) continue;

        Field& field = content_.fields.emplace_back();
        field.index = index;
        if (property.kind == PropertyKind::number) {
            std::ranges::copy(layout.lanes(record.values, index), field.number.lanes.begin());
        } else if (property.kind == PropertyKind::blob) {
            need_targets(field.blob = layout.blob(record.values, index));
        } else {
            const ContainerCopy& copy = layout.container(record.values, index);
            if (copy.elements.size() > limits::container_elements) encoded.broken_limit = "limits::container_elements";
            field.edit = edit_since(copy, is_sent_whole(index) ? 0 : encoded.key.baseline);
            for (const ElementUpdate& element : field.edit.set) need_targets(element.value);
        }
    }
    Block& block = content_.blocks.back();
    block.field_count = content_.fields.size() - block.first_field;
    if (whole) return;
    shorten_numbers(record, encoded.key.baseline, content_.fields_of(block));
    for (Field& field : content_.fields_of(block)) {
        if (is_sent_whole(field.index)) field.number.width = 0;
    }
}

void ContentCache::shorten_numbers(const ObjectRecord& record, Version baseline, std::span<Field> fields) const {
    // Walking a long history would cost more than the bits that it saves.
    std::size_t steps_left = 64 * fields.size();
    for (LaneHistory::Head head = record.history; head.version > baseline;) {
        const LaneHistory::Entry* entry = history_.find(head);
        if (entry == nullptr || steps_left-- == 0) {
            for (Field& field : fields) field.number.width = 0;
            return;
        }
        const auto field = std::ranges::lower_bound(fields, entry->property, {}, &Field::index);
        if (field != fields.end() && field->index == entry->property) {
            const Quantiser& quantiser = *record.layout->properties[field->index].quantiser;
            field->number.cover(entry->lane, quantiser.lane_bits[entry->lane], entry->held);
        }
        head = entry->older;
    }
}

void ContentCache::need(NetGuid guid, bool is_reference) {
    if (const StaticExport* entry = package_map_.find_export(guid)) exports_.push_back({entry, is_reference});
}

void ContentCache::need(const Export& name) {
    if (name.guid.is_static())
        need(name.guid);
    else
        exports_.push_back({&name});
}

}  // namespace sheaf::detail
