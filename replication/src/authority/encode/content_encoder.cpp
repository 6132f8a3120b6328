#include "authority/encode/content_encoder.hpp"

#include "authority/util/prefetch.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/replication/limits.hpp>

#include <algorithm>
#include <limits>
#include <set>

namespace sheaf::detail {
namespace {

constexpr std::size_t max_kept_arena_bits = std::size_t{8} << 22U;

/// The oldest baseline that needs the same edits as this one; zero if it needs the whole container.
Version round_down_to_edit(const ContainerCopy& copy, Version baseline) {
    if (baseline == 0 || baseline < copy.forgotten_through) return 0;
    const auto later = std::ranges::upper_bound(copy.edits, baseline, {}, &ContainerCopy::Edit::version);
    return later != copy.edits.begin() ? std::prev(later)->version : std::max(copy.forgotten_through, level_version);
}

/// The same for a struct's members.
Version round_down_to_member(const StructCopy& copy, Version baseline) {
    if (baseline == 0 || baseline < copy.recounted_at) return 0;
    Version rounded = level_version;
    for (const StructCopy::Member& member : copy.members) {
        if (member.changed_at <= baseline) rounded = std::max(rounded, member.changed_at);
    }
    return rounded;
}

/// Whether a client has the value without being sent it, as the class's default or from the level.
bool is_implied(const ObjectRecord& record, std::size_t index) {
    const Version changed_at = record.changed_at(index);
    if (record.guid.is_static() && changed_at != 0) return changed_at == level_version;
    return record.layout->is_default(record.values, index);
}

/// A retained object or an outer of one, and the number at which it stands among the actor's subobjects.
struct PlacedRetained {
    std::uint32_t number = 0;
    const ObjectRecord* record = nullptr;
    const RetainedObject* copy = nullptr;  ///< Null for an outer that the client still sees.
};

/// Each stands at its own number, so that it begins and ends in the server's order. An outer that has got a higher
/// number by moving since is brought forward to there, and is taken off `listed`.
std::vector<PlacedRetained> place_retained(const ActorRecord& actor, ContentEncoder::Retained retained,
                                           std::vector<const ObjectRecord*>& listed) {
    std::vector by_number(retained.begin(), retained.end());
    std::ranges::sort(by_number, {}, [](const RetainedObject* each) { return each->record.number; });
    std::vector<PlacedRetained> placed;
    std::set<NetGuid> taken;
    for (const RetainedObject* each : by_number) {
        const auto first = std::ssize(placed);
        for (NetGuid guid = each->record.guid; guid != actor.guid && guid && !taken.contains(guid);) {
            const RetainedObject* copy = find_retained(retained, guid);
            const ObjectRecord* record = copy != nullptr ? &copy->record : actor.find(guid);
            if (record == nullptr || record->is_removed || record->number < each->record.number) break;
            taken.insert(guid);
            placed.push_back({each->record.number, record, copy});
            guid = copy != nullptr ? copy->outer : record->outer->guid;
        }
        std::reverse(placed.begin() + first, placed.end());
    }
    std::erase_if(listed, [&](const ObjectRecord* each) { return taken.contains(each->guid); });
    return placed;
}

bool has_visible_change(const ObjectRecord& record, const ContentKey& key) {
    const ClassPlan plans = record.layout->plans();
    for (std::size_t index = 0; index < plans.size(); ++index) {
        if (record.changed_at(index) > key.baseline && plans[index].condition.admits(key.roles)) return true;
    }
    return false;
}

}  // namespace

void ContentEncoder::clear() {
    exports_.clear();
    subobjects_.clear();
    // One huge value must not keep its memory for ever.
    if (arena_.size() > max_kept_arena_bits) {
        arena_ = {};
        patcher_ = {};
    }
    arena_.clear();
}

const BitRope& ContentEncoder::rope(const EncodedContent& content) const {
    if (!content.large) content.large = std::make_unique<EncodedContent::Large>();
    if (content.large->rope.size() == 0) content.large->rope.append(bits(content), content.large->splices);
    return content.large->rope;
}

EncodedContent ContentEncoder::encode(const ActorRecord& actor, const ContentKey& key, Retained retained) {
    ++counters_.encodes;
    EncodedContent encoded;
    ContentWriter writer(arena_, values_, actor.guid);
    Job job{actor, key, writer, encoded};
    encoded.is_open = key.baseline == 0;
    encoded.is_complete = encoded.is_open || key.audience_changed || key.baseline < actor.visibility_changed_at;
    encoded.is_plain = !encoded.is_complete;
    encoded.first_export = static_cast<std::uint32_t>(exports_.size());
    encoded.first_subobject = static_cast<std::uint32_t>(subobjects_.size());
    encoded.plain.start = arena_.size();
    arena_.write(code_of(BunchForm::plain));
    values_.clear();
    values_.write(code_of(BunchForm::repeat));

    if (encoded.is_open) add_spawn(job);
    if (encoded.is_complete || actor.last_change > key.baseline) add_fields(job, actor, encoded.is_open);
    if (encoded.is_complete ? actor.inner != nullptr : actor.older_changed_at > key.baseline || !retained.empty())
        add_subobjects(job, retained);
    const std::uint64_t shape = job.writer.finish();

    const std::size_t own_bits = arena_.size() - encoded.plain.start;
    encoded.plain.whole_bits =
        static_cast<std::uint32_t>(std::min<std::size_t>(own_bits, std::numeric_limits<std::uint32_t>::max()));
    encoded.bit_count += own_bits - code_of(BunchForm::plain).size;
    encoded.export_count = static_cast<std::uint32_t>(exports_.size() - encoded.first_export);
    encoded.is_plain = encoded.is_plain && encoded.export_count == 0 && !encoded.large;
    if (encoded.is_plain && shape != 0) {
        encoded.plain.key = encoded.plain.follows = shape;
        encoded.plain.shortened_bits = static_cast<std::uint32_t>(values_.size());
        arena_.append(values_.view());
    }
    if (encoded.bit_count / 8 > limits::bunch_bytes) encoded.broken_limit = "limits::bunch_bytes";
    return encoded;
}

BunchPlace ContentEncoder::with_calls(const EncodedContent& content, BitView calls) {
    assert(content.is_plain);
    const std::size_t start = arena_.size();
    write_bunch_form(arena_, BunchForm::general);
    write_bunch_header(arena_, {.has_calls = true});
    arena_.write_bool(false);
    arena_.append(bits(content));
    arena_.append(calls);
    return {.start = start, .whole_bits = static_cast<std::uint32_t>(arena_.size() - start)};
}

BunchPlace ContentEncoder::as_open(const EncodedContent& content, const LastOpen& open, const LastOpen& previous) {
    assert(content.is_open && !content.large);
    BunchPlace place{.key = key_of_open(open), .start = arena_.size()};
    const auto write_exports = [&] {
        for (const NeededExport& each : exports(content)) {
            if (each.entry->guid.is_static()) continue;
            arena_.write_bool(true);
            write_export(arena_, std::span(&each.entry, 1), each.entry->outer);
        }
        arena_.write_bool(false);
    };
    write_bunch_form(arena_, BunchForm::general);
    write_bunch_header(arena_, {.open = true, .audience = open.audience});
    write_exports();
    arena_.append(bits(content));
    place.whole_bits = static_cast<std::uint32_t>(arena_.size() - place.start);
    if (!previous.actor || previous.spawn != open.spawn || previous.audience != open.audience) return place;

    write_bunch_form(arena_, BunchForm::sibling);
    write_exports();
    write_spawn_head(arena_, open.spawn, open.actor, previous.actor);
    arena_.append(bits(content).slice(content.spawn_head_bits, content.bit_count - content.spawn_head_bits));
    place.follows = key_of_open(previous);
    place.shortened_bits = static_cast<std::uint32_t>(arena_.size() - place.start - place.whole_bits);
    return place;
}

void ContentEncoder::add_spawn(Job& job) {
    const ActorRecord& actor = job.actor;
    const Class& type = actor.layout->type;
    Spawn& spawn = job.encoded.spawn;
    if (actor.guid.is_static()) {
        spawn = {SpawnKind::placed, type.net_guid()};
        need(actor.guid);
        if (actor.object != nullptr) need_local_inners(*actor.object);
    } else if (actor.is_actor) {
        spawn = {SpawnKind::spawned, type.default_object()->net_guid(), actor.outer_guid};
    } else {
        spawn = {SpawnKind::subsystem, type.net_guid(), actor.outer_guid};
    }
    assert(spawn.type);
    need(spawn.type);
    need(spawn.outer);
    job.encoded.spawn_head_bits = static_cast<std::uint32_t>(job.writer.spawn(spawn));
}

void ContentEncoder::need_local_inners(const Object& outer) {
    // A client may have been sent references to these while their actor was hidden. It now needs their paths.
    for_each_inner(outer, [&](const Object& inner) {
        if (!inner.net_guid().is_static()) return;
        if (!inner.is_replicated()) need(inner.net_guid(), true);
        need_local_inners(inner);
    });
}

void ContentEncoder::list_subobjects(const Job& job) {
    listed_.clear();
    if (job.encoded.is_complete) {
        for (const auto& subobject : job.actor.subobjects()) listed_.push_back(subobject.get());
        return;
    }
    const Version baseline = job.key.baseline;
    for (const ObjectRecord* each = &job.actor; each->older_changed_at > baseline && each->older != nullptr;
         each = each->older) {
        if (each->older->last_change > baseline) listed_.push_back(each->older);
    }
    if (listed_.size() > 1) std::ranges::sort(listed_, {}, &ObjectRecord::number);
}

void ContentEncoder::add_subobjects(Job& job, Retained retained) {
    const ActorRecord& actor = job.actor;
    EncodedContent& encoded = job.encoded;

    const Version since = encoded.is_open && !job.key.was_sent ? actor.version : job.key.baseline;
    const bool has_removals = actor.last_removal > since;
    encoded.depends_on_audience = encoded.depends_on_audience || has_removals;
    removals_.clear();
    if (has_removals || encoded.is_complete || !retained.empty())
        find_removals(actor, context_.package_map, {job.key.roles, since, encoded.is_complete, retained}, removals_);
    list_subobjects(job);
    const std::vector<PlacedRetained> placed =
        retained.empty() ? std::vector<PlacedRetained>() : place_retained(actor, retained, listed_);

    // Three lists are merged, so that the client begins and ends subobjects in the order in which the server did.
    std::span<const Removal> removals = removals_;
    const auto add_removals_before = [&](std::uint32_t number) {
        for (; !removals.empty() && removals.front().ended_before <= number; removals = removals.subspan(1)) {
            const Removal& removal = removals.front();
            job.writer.begin_block({.kind = BlockKind::remove, .guid = removal.guid, .is_hidden = removal.is_hidden});
            encoded.is_plain = encoded.is_empty = false;
            // A client that has loaded the level anew has forgotten the name.
            const Export* repeated = actor.is_in_added_level && removal.name != nullptr
                                         ? context_.package_map.find_export(removal.guid)
                                         : nullptr;
            if (repeated != nullptr)
                exports_.push_back({.entry = repeated, .is_repeated = true});
            else if (removal.name != nullptr)
                need(*removal.name);
        }
    };
    std::span<const PlacedRetained> unwritten = placed;
    const auto add_all_before = [&](std::uint32_t number) {
        for (; !unwritten.empty() && unwritten.front().number < number; unwritten = unwritten.subspan(1)) {
            const PlacedRetained& next = unwritten.front();
            add_removals_before(next.number);
            if (next.copy != nullptr)
                add_retained(job, *next.copy);
            else
                add_subobject(job, *next.record);
        }
        add_removals_before(number);
    };
    for (const ObjectRecord* subobject : listed_) {
        add_all_before(subobject->number);
        add_subobject(job, *subobject);
    }
    add_all_before(std::numeric_limits<std::uint32_t>::max());
}

void ContentEncoder::add_retained(Job& job, const RetainedObject& retained) {
    if (const Export* name = context_.package_map.find_export(retained.record.guid))
        exports_.push_back({.entry = name, .is_repeated = true});
    job.retained_serial = retained.serial;
    add_whole_subobject(job, retained.record, retained.outer);
    job.retained_serial = 0;
}

void ContentEncoder::add_subobject(Job& job, const ObjectRecord& record) {
    EncodedContent& encoded = job.encoded;
    const Condition condition = record.condition();
    const bool has_conditions = !condition.is_public() || record.layout->has_conditions();
    encoded.depends_on_audience = encoded.depends_on_audience || !condition.is_public();
    if (record.is_removed || !condition.admits(job.key.roles)) return;
    if (record.created_at > job.key.baseline || (encoded.is_complete && record.is_conditional())) {
        add_whole_subobject(job, record, record.outer != record.actor ? record.outer->guid : NetGuid{});
    } else if (encoded.is_complete || !has_conditions || has_visible_change(record, job.key)) {
        job.writer.begin_block({.guid = record.guid, .number = record.number});
        add_fields(job, record, false);
    } else {
        encoded.depends_on_audience = true;
        return;
    }
    encoded.is_empty = false;
    encoded.condition &= condition;
    subobjects_.push_back(record.guid);
    ++encoded.subobject_count;
}

void ContentEncoder::add_whole_subobject(Job& job, const ObjectRecord& record, NetGuid outer) {
    BlockHeader header{.kind = BlockKind::bind, .guid = record.guid, .number = record.number};
    if (record.name) {
        need(*record.name);
    } else {
        header.kind = BlockKind::create;
        header.class_guid = record.layout->type.net_guid();
        header.outer = outer;
        header.has_moved = record.has_moved_in;
        assert(header.class_guid);
        need(header.class_guid);
    }
    job.writer.begin_block(header);
    if (job.actor.subobjects().size() > limits::subobjects) job.encoded.broken_limit = "limits::subobjects";
    job.encoded.is_plain = job.encoded.is_empty = false;
    add_fields(job, record, true);
}

void ContentEncoder::add_fields(Job& job, const ObjectRecord& record, bool whole) {
    EncodedContent& encoded = job.encoded;
    const ClassPlan plans = record.layout->plans();
    const Version* const changed_at = record.values.changed_at();
    const Version baseline = job.key.baseline;
    const bool resets_conditional = encoded.is_complete;
    if (!whole) shapes_.start(record, baseline);

    for (std::size_t index = 0; index < plans.size(); ++index) {
        const FieldPlan& plan = plans[index];
        const bool is_sent_whole = whole || (resets_conditional && !plan.condition.is_public());
        if (is_sent_whole ? is_implied(record, index) : changed_at[index] <= baseline) continue;
        if (!plan.condition.is_public()) {
            encoded.depends_on_audience = true;
            if (!plan.condition.admits(job.key.roles)) continue;
            encoded.condition &= plan.condition;
        }
        encoded.is_empty = false;
        if (plan.kind == FieldKind::number)
            job.writer.number(index, plan, record.values.lanes(plan).data(),
                              is_sent_whole ? NumberShape{} : shapes_.shape_of(index, plan));
        else if (plan.is_container())
            add_container(job, record, index, is_sent_whole ? 0 : baseline);
        else
            add_blob(job, record, index, is_sent_whole ? 0 : baseline);
    }
}

void ContentEncoder::add_blob(Job& job, const ObjectRecord& record, std::size_t index, Version since) {
    const FieldPlan& plan = (*record.layout)[index];
    LargeValues::Key key{record.guid, index, record.changed_at(index), 0, job.retained_serial};
    const auto add = [&](const Blob& blob, void (*write)(BitWriter&, const Blob&)) {
        add_value(job, key, [&](BlobVisitor visit) { visit(blob); }, [&](BitWriter& out) { write(out, blob); });
    };
    if (plan.kind == FieldKind::blob)
        return job.writer.serialised(index, [&] { add(record.values.blob(plan), write_blob); });

    key.edits_since = round_down_to_member(record.values.structure(plan), since);
    patcher_.cut(record.values.structure(plan), record.layout->defaults().structure(plan), key.edits_since);
    job.writer.members(index, patcher_.patch(), [&] { add(patcher_.blob(), write_patch_value); });
}

void ContentEncoder::add_container(Job& job, const ObjectRecord& record, std::size_t index, Version since) {
    const FieldPlan& plan = (*record.layout)[index];
    const ContainerCopy& copy = record.values.container(plan);
    const LargeValues::Key key{record.guid, index, record.changed_at(index), round_down_to_edit(copy, since),
                               job.retained_serial};
    if (copy.elements.size() > limits::container_elements) job.encoded.broken_limit = "limits::container_elements";

    const auto list = [&](BlobVisitor visit) {
        copy.list_edits(key.edits_since, removed_ids_, set_elements_);
        for (const auto& [id, element] : set_elements_) visit(element->value);
    };
    const auto write = [&](BitWriter& out) {
        EditWriter edit(out, plan.kind, key.edits_since == 0);
        if (key.edits_since != 0) edit.begin_list(removed_ids_.size());
        for (const std::uint64_t id : removed_ids_) edit.remove(id);
        edit.begin_list(set_elements_.size());
        for (const auto& [id, element] : set_elements_) edit.set({id, element->order}, element->value);
    };
    job.writer.serialised(index, [&] { add_value(job, key, list, write); });
}

void ContentEncoder::add_value(Job& job, const LargeValues::Key& key, FunctionRef<void(BlobVisitor)> list,
                               FunctionRef<void(BitWriter&)> write) {
    EncodedContent& encoded = job.encoded;
    std::shared_ptr<const LargeValues::Encoded> large = context_.large_values.find(key);
    if (large) {
        for (const NetGuid target : large->static_targets) need(target, true);
    } else {
        const std::size_t first_export = exports_.size();
        std::size_t bytes = 0;
        bool has_too_many_references = false;
        list([&](const Blob& blob) {
            bytes += 1 + blob.bits.size() / 8 + blob.references.size();
            has_too_many_references = has_too_many_references || blob.references.size() > limits::container_elements;
            for (const NetGuid target : blob.references) need(target, true);
        });
        if (bytes < LargeValues::min_bytes) return write(arena_);

        BitWriter bits;
        write(bits);
        auto made = std::make_shared<LargeValues::Encoded>(
            LargeValues::Encoded{BitString(bits.view()), {}, has_too_many_references});
        for (const NeededExport& each : std::span(exports_).subspan(first_export))
            made->static_targets.push_back(each.entry->guid);
        context_.large_values.add(key, made);
        large = std::move(made);
    }
    if (large->has_too_many_references) encoded.broken_limit = "limits::container_elements";
    // Content with a splice is always sent as a rope, since it is longer than a packet.
    if (large->bits.size() / 8 < LargeValues::min_bytes) return arena_.append(large->bits.view());
    if (!encoded.large) encoded.large = std::make_unique<EncodedContent::Large>();
    encoded.large->splices.push_back(
        {arena_.size() - encoded.plain.start - code_of(BunchForm::plain).size, SharedBits(large, &large->bits)});
    encoded.bit_count += large->bits.size();
}

void ContentEncoder::need(NetGuid guid, bool is_reference) {
    if (const Export* entry = context_.package_map.find_export(guid)) exports_.push_back({entry, is_reference});
}

void ContentEncoder::need(const Export& name) {
    if (name.guid.is_static())
        need(name.guid);
    else
        exports_.push_back({&name});
}

}  // namespace sheaf::detail
