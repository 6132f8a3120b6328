#include "authority/encode/content_cache.hpp"

#include "authority/util/prefetch.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/replication/limits.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

/// Beyond this, the bits that a repeated shape saves are not worth a second copy of the values.
constexpr std::size_t longest_repeat_bits = 1024;
constexpr std::size_t max_kept_arena_bits = std::size_t{8} << 22U;

/// The oldest baseline that needs the same edits as this one; zero if it needs the whole container.
Version round_down_to_edit(const ContainerCopy& copy, Version baseline) {
    if (baseline == 0 || baseline < copy.forgotten_through) return 0;
    const auto later = std::ranges::upper_bound(copy.edits, baseline, {}, &ContainerCopy::Edit::version);
    return later != copy.edits.begin() ? std::prev(later)->version : std::max(copy.forgotten_through, level_version);
}

/// Whether a client has the value without being sent it, as the class's default or from the level.
bool is_implied(const ObjectRecord& record, std::size_t index) {
    const Version changed_at = record.changed_at[index];
    if (record.guid.is_static() && changed_at != 0) return changed_at == level_version;
    return record.layout->is_default(record.values, index);
}

}  // namespace

void ContentCache::clear() {
    entries_.clear();
    exports_.clear();
    subobjects_.clear();
    content_.clear();
    large_values_.forget_unused();
    // One huge value must not keep its memory for ever.
    if (arena_.size() > max_kept_arena_bits) arena_ = {};
    arena_.clear();
}

void ContentCache::prefetch_for(const ActorRecord& actor) const {
    if (newest_entries_[actor.id] < entries_.size()) prefetch(entries_[newest_entries_[actor.id]].key);
    actor.prefetch_values();
    history_.prefetch_newest(actor.history);
}

const EncodedContent& ContentCache::add(const ActorRecord& actor, ContentKey key, std::uint32_t next) {
    newest_entries_[actor.id] = static_cast<std::uint32_t>(entries_.size());
    EncodedContent& encoded =
        entries_.emplace_back(EncodedContent{.actor = &actor, .key = key, .next_for_actor = next});
    build(actor, encoded, {});
    return encoded;
}

const EncodedContent& ContentCache::get_with(std::span<const RetainedObject* const> retained, const ActorRecord& actor,
                                             ContentKey key) {
    if (key.baseline < actor.tombstones_forgotten_through) key.baseline = 0;
    EncodedContent& encoded = entries_.emplace_back(EncodedContent{.key = key});
    build(actor, encoded, retained);
    return encoded;
}

const BitRope& ContentCache::rope(const EncodedContent& content) const {
    if (!content.rope) {
        std::size_t own_bits = content.bit_count;
        for (const Splice& splice : content.splices) own_bits -= splice.bits->size();
        content.rope = std::make_unique<BitRope>();
        content.rope->append(arena_.view().slice(content.first_bit, own_bits), content.splices);
    }
    return *content.rope;
}

void ContentCache::build(const ActorRecord& actor, EncodedContent& encoded,
                         std::span<const RetainedObject* const> retained) {
    ++counters_.encodes;
    const ContentKey& key = encoded.key;
    encoded.is_open = key.baseline == 0;
    encoded.is_complete = encoded.is_open || key.audience_changed || key.baseline < actor.visibility_changed_at;
    encoded.first_export = exports_.size();
    encoded.first_subobject = subobjects_.size();

    content_.clear();
    content_.blocks.push_back({.guid = actor.guid, .type = &actor.layout->type});
    if (encoded.is_open) add_spawn(actor);
    add_fields(actor, encoded, encoded.is_open);
    if (!actor.subobjects.empty() || !actor.tombstones.empty() || !retained.empty())
        add_subobjects(actor, encoded, retained);

    encoded.export_count = exports_.size() - encoded.first_export;
    encoded.is_plain =
        !encoded.is_complete && content_.blocks.size() == 1 && !content_.fields.empty() && encoded.export_count == 0;
    if (content_.spawn) encoded.spawn = *content_.spawn;
    encoded.first_bit = arena_.size();
    encoded.spawn_head_bits = write_content(arena_, content_);
    encoded.bit_count = arena_.size() - encoded.first_bit;
    for (const Field& field : content_.fields) {
        if (!field.splice.bits) continue;
        encoded.splices.push_back({field.splice.position - encoded.first_bit, field.splice.bits});
        encoded.bit_count += field.splice.bits->size();
    }
    if (encoded.bit_count / 8 > limits::bunch_bytes) encoded.broken_limit = "limits::bunch_bytes";
    if (actor.subobjects.size() > limits::subobjects) encoded.broken_limit = "limits::subobjects";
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
    // A client may have been sent references to these while their actor was hidden. It now needs their paths.
    for_each_inner(outer, [&](const Object& inner) {
        if (!inner.net_guid().is_static()) return;
        if (!inner.is_replicated()) need(inner.net_guid(), true);
        need_local_inners(inner);
    });
}

void ContentCache::add_subobjects(const ActorRecord& actor, EncodedContent& encoded,
                                  std::span<const RetainedObject* const> retained) {
    const ContentKey& key = encoded.key;
    const Version since = encoded.is_open && !key.was_sent ? actor.version : key.baseline;
    find_removals(actor, {key.audience, since, encoded.is_complete, retained}, removals_);

    // Three lists are merged, so that the client begins and ends subobjects in the order in which the server did.
    std::span<const Removal> removals = removals_;
    const auto add_removals_before = [&](NetGuid guid) {
        for (; !removals.empty() && !guid.is_static() && removals.front().ended_after < guid;
             removals = removals.subspan(1)) {
            const Removal& removal = removals.front();
            content_.blocks.push_back(
                {.kind = BlockKind::remove, .guid = removal.guid, .is_hidden = removal.is_hidden});
            if (removal.name != nullptr) need(*removal.name);
        }
    };
    const auto add_all_before = [&](NetGuid guid) {
        for (; !retained.empty() && creation_order(retained.front()->record.guid) < creation_order(guid);
             retained = retained.subspan(1)) {
            add_removals_before(retained.front()->record.guid);
            const RetainedObject& next = *retained.front();
            if (const Export* name = package_map_.find_export(next.record.guid))
                exports_.push_back({.entry = name, .is_repeated = true});
            retained_serial_ = next.serial;
            add_whole_subobject(next.record, next.outer, encoded);
            retained_serial_ = 0;
        }
        add_removals_before(guid);
    };
    for (const auto& subobject : actor.subobjects) {
        add_all_before(subobject->guid);
        add_subobject(*subobject, encoded);
    }
    add_all_before(NetGuid::make(~std::uint64_t{0} >> 1U, false));
}

void ContentCache::add_subobject(const ObjectRecord& record, EncodedContent& encoded) {
    const ContentKey& key = encoded.key;
    if (record.is_removed || !includes(record.audiences(), key.audience)) return;
    if (record.created_at > key.baseline || (encoded.is_complete && record.is_conditional())) {
        add_whole_subobject(record, record.outer != record.actor ? record.outer->guid : NetGuid{}, encoded);
    } else if (encoded.is_complete || record.last_change > key.baseline) {
        content_.blocks.push_back(
            {.guid = record.guid, .type = &record.layout->type, .first_field = content_.fields.size()});
        add_fields(record, encoded, false);
        if (!encoded.is_complete && content_.blocks.back().field_count == 0) return content_.blocks.pop_back();
    } else {
        return;
    }
    encoded.audiences &= record.audiences();
    subobjects_.push_back(record.guid);
    ++encoded.subobject_count;
}

void ContentCache::add_whole_subobject(const ObjectRecord& record, NetGuid outer, EncodedContent& encoded) {
    Block block{.guid = record.guid, .type = &record.layout->type, .first_field = content_.fields.size()};
    if (record.name) {
        block.kind = BlockKind::bind;
        need(*record.name);
    } else {
        block.kind = BlockKind::create;
        block.class_guid = package_map_.assign(*block.type);
        block.outer = outer;
        need(block.class_guid);
    }
    content_.blocks.push_back(block);
    add_fields(record, encoded, true);
}

void ContentCache::add_fields(const ObjectRecord& record, EncodedContent& encoded, bool whole) {
    const ClassLayout& layout = *record.layout;
    const auto is_sent_whole = [&](std::size_t index) {
        return whole || (encoded.is_complete && layout.properties[index].visibility != Visibility::everyone);
    };

    for (std::size_t index = 0; index < layout.properties.size(); ++index) {
        const Property& property = layout.properties[index];
        if (is_sent_whole(index) ? is_implied(record, index) : record.changed_at[index] <= encoded.key.baseline)
            continue;
        if (!includes(audiences_of(property.visibility), encoded.key.audience)) continue;

        encoded.audiences &= audiences_of(property.visibility);
        Field& field = content_.fields.emplace_back();
        field.index = index;
        if (property.kind == PropertyKind::number) {
            std::ranges::copy(layout.lanes(record.values, index), field.number.lanes.begin());
        } else {
            add_serialised(record, is_sent_whole(index) ? 0 : encoded.key.baseline, field, encoded);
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

void ContentCache::add_serialised(const ObjectRecord& record, Version since, Field& field, EncodedContent& encoded) {
    const ClassLayout& layout = *record.layout;
    const Property& property = layout.properties[field.index];
    const ContainerCopy* container = property.is_container() ? &layout.container(record.values, field.index) : nullptr;
    const LargeValues::Key key{record.guid, field.index, record.changed_at[field.index],
                               container != nullptr ? round_down_to_edit(*container, since) : 0, retained_serial_};
    std::shared_ptr<const LargeValues::Encoded> large = large_values_.find(key);
    if (large) {
        for (const NetGuid target : large->static_targets) need(target, true);
        if (large->has_too_many_elements) encoded.broken_limit = "limits::container_elements";
    } else {
        const std::size_t first_export = exports_.size();
        std::size_t bytes = 0;
        bool has_too_many_elements = container != nullptr && container->elements.size() > limits::container_elements;
        const auto note = [&](const Blob& blob) {
            bytes += blob.bits.size() / 8 + blob.references.size();
            has_too_many_elements = has_too_many_elements || blob.references.size() > limits::container_elements;
            for (const NetGuid target : blob.references) need(target, true);
        };
        if (container == nullptr)
            note(field.blob = layout.blob(record.values, field.index));
        else
            field.edit = container->edit_since(key.edits_since);
        for (const ElementUpdate& element : field.edit.set) note(element.value);
        if (has_too_many_elements) encoded.broken_limit = "limits::container_elements";
        if (bytes + field.edit.set.size() < LargeValues::min_bytes) return;

        BitWriter bits;
        write_bare_value(bits, property, field);
        if (bits.size() / 8 < LargeValues::min_bytes) return;
        auto made = std::make_shared<LargeValues::Encoded>(
            LargeValues::Encoded{BitString(bits.view()), {}, has_too_many_elements});
        for (const NeededExport& each : std::span(exports_).subspan(first_export))
            made->static_targets.push_back(each.entry->guid);
        large_values_.add(key, made);
        large = std::move(made);
    }
    field = {.index = field.index, .splice = {.bits = SharedBits(large, &large->bits)}};
}

void ContentCache::shorten_numbers(const ObjectRecord& record, Version baseline, std::span<Field> fields) const {
    // Walking a long history would cost more than the bits that it saves.
    std::size_t steps_left = 64 * fields.size();
    for (ValueHistory::Head head = record.history; head.version > baseline;) {
        const ValueHistory::Entry* entry = history_.find(head);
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
    if (const Export* entry = package_map_.find_export(guid)) exports_.push_back({entry, is_reference});
}

void ContentCache::need(const Export& name) {
    if (name.guid.is_static())
        need(name.guid);
    else
        exports_.push_back({&name});
}

}  // namespace sheaf::detail
