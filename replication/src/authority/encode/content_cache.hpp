#pragma once

#include "authority/capture/retained_object.hpp"
#include "authority/encode/encoded_content.hpp"
#include "authority/encode/large_values.hpp"
#include "authority/encode/removals.hpp"

#include <sheaf/replication/work_counters.hpp>

#include <algorithm>
#include <array>
#include <cassert>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace sheaf::detail {

/// Encodes what changed in an actor since a baseline, once a tick however many connections need it. Only Pack knows
/// which actors fit into a budget, so it asks for each as it goes.
class ContentCache {
public:
    ContentCache(PackageMap& package_map, const ValueHistory& history, WorkCounters& counters)
        : package_map_(package_map), history_(history), counters_(counters) {}

    void add_actor(const ActorRecord& actor) {
        if (actor.id == newest_entries_.size()) newest_entries_.push_back(no_entry);
    }
    /// Call it whenever records may have changed.
    void clear();

    /// The result, its bits and its exports are valid until the next call.
    const EncodedContent& get(const ActorRecord& actor, ContentKey key) {
        // Keys that give the same bits are made equal. For one, the actor did not change between its last two versions.
        if (key.baseline < actor.version) key.baseline = std::min(key.baseline, actor.previous_version);
        if (!actor.has_conditions) key.audience = 0;
        if (key.baseline < actor.tombstones_forgotten_through) key.baseline = 0;
        if (key.baseline == 0) key.audience_changed = false;
        if (key.baseline != 0 || actor.tombstones.empty()) key.was_sent = false;

        const std::uint32_t first = first_entry(actor);
        for (std::uint32_t index = first; index != no_entry; index = entries_[index].next_for_actor) {
            if (entries_[index].key == key) return entries_[index];
        }
        return add(actor, key, first);
    }

    /// The same with blocks for retained subobjects. No other connection shares it.
    const EncodedContent& get_with(std::span<const RetainedObject* const> retained, const ActorRecord& actor,
                                   ContentKey key);
    void prefetch_for(const ActorRecord& actor) const;

    const BitRope& rope(const EncodedContent& content) const;
    BitView bits(const EncodedContent& content) const {
        assert(content.splices.empty());
        return arena_.view().slice(content.first_bit, content.bit_count);
    }
    BitView bare_values(const EncodedContent& content) const {
        return arena_.view().slice(content.first_bit + content.bit_count, content.value_bits);
    }
    /// The subobjects that it has blocks for, except retained ones.
    std::span<const NetGuid> subobjects(const EncodedContent& content) const {
        return std::span(subobjects_).subspan(content.first_subobject, content.subobject_count);
    }
    std::span<const NeededExport> exports(const EncodedContent& content) const {
        return std::span(exports_).subspan(content.first_export, content.export_count);
    }

private:
    static constexpr std::uint32_t no_entry = ~std::uint32_t{0};

    std::uint32_t first_entry(const ActorRecord& actor) const {
        const std::uint32_t index = newest_entries_[actor.id];
        return index < entries_.size() && entries_[index].actor == &actor ? index : no_entry;
    }
    const EncodedContent& add(const ActorRecord& actor, ContentKey key, std::uint32_t next);
    void build(const ActorRecord& actor, EncodedContent& encoded, std::span<const RetainedObject* const> retained);
    void add_short_forms(EncodedContent& encoded);
    void add_spawn(const ActorRecord& actor);
    void add_subobjects(const ActorRecord& actor, EncodedContent& encoded,
                        std::span<const RetainedObject* const> retained);
    void add_subobject(const ObjectRecord& record, EncodedContent& encoded);
    void add_whole_subobject(const ObjectRecord& record, NetGuid outer, EncodedContent& encoded);
    void add_fields(const ObjectRecord& record, EncodedContent& encoded, bool whole);
    /// `since` is zero for the whole value.
    void add_serialised(const ObjectRecord& record, Version since, Field& field, EncodedContent& encoded);
    void shorten_numbers(const ObjectRecord& record, Version baseline, std::span<Field> fields) const;
    void need(NetGuid guid, bool is_reference = false);
    void need(const Export& name);
    void need_local_inners(const Object& outer);

    PackageMap& package_map_;
    const ValueHistory& history_;
    WorkCounters& counters_;

    std::vector<EncodedContent> entries_;
    /// By `ActorId`. `clear` leaves them stale, so each is checked against the entry that it names.
    std::vector<std::uint32_t> newest_entries_;
    BitWriter arena_;
    std::vector<NeededExport> exports_;
    std::vector<NetGuid> subobjects_;
    Content content_;
    std::vector<Removal> removals_;
    LargeValues large_values_;
    /// While a retained object is being added, its `serial`.
    std::uint64_t retained_serial_ = 0;
};

}  // namespace sheaf::detail
