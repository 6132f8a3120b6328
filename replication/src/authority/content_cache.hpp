#pragma once

#include "authority/call_targets.hpp"
#include "authority/large_values.hpp"
#include "authority/package_map.hpp"
#include "authority/records.hpp"
#include "authority/removals.hpp"
#include "wire/content.hpp"

#include <sheaf/replication/work_counters.hpp>

#include <algorithm>
#include <array>
#include <cassert>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace sheaf::detail {

/// All that an actor's content blocks depend on, besides the actor.
struct ContentKey {
    Version baseline = 0;
    Audience audience = 0;
    bool audience_changed = false;
    /// The channel has sent a bunch. An open must then list removals too, since the client may have applied that one.
    bool was_sent = false;

    bool operator==(const ContentKey&) const = default;
};

struct NeededExport {
    const Export* entry = nullptr;
    /// It is only referred to, so a client that may not see it must not get its path.
    bool is_reference = false;
    /// The client may have removed the object, and forgotten its name, though it has acked that name.
    bool is_repeated = false;
};

/// What it takes to write a plain bunch in one step.
struct ShortUpdate {
    static constexpr BitCode too_long{.size = 65};

    /// Plain content may have a `FieldShape::key_of`.
    std::uint64_t shape = 0;
    /// The whole bunch in a word, if it is plain and short: in the plain form, and as a repeat.
    std::array<BitCode, 2> forms{too_long, too_long};

    bool repeats(std::uint64_t last_shape) const { return shape != 0 && shape == last_shape; }
};

/// An actor's content blocks, ready to be copied into any bunch with the same key.
struct EncodedContent {
    const ActorRecord* actor = nullptr;
    ContentKey key;
    ShortUpdate short_update;
    std::uint32_t next_for_actor = 0;

    bool is_open = false;
    bool is_complete = false;  ///< See `BunchHeader::audience`.
    bool is_plain = false;     ///< Fields of the actor alone, which need no export.
    std::size_t first_bit = 0;
    std::size_t bit_count = 0;   ///< With its splices.
    std::size_t value_bits = 0;  ///< If it has a shape, its bare values follow its bits.

    Spawn spawn;  ///< Of an open, whose bits start with its head.
    std::size_t spawn_head_bits = 0;
    std::size_t first_export = 0;
    std::size_t export_count = 0;
    std::size_t first_subobject = 0;
    std::size_t subobject_count = 0;
    AudienceSet audiences = all_audiences;  ///< Those who may see all of it.
    /// Large values that its bits leave out. Such content is too large for a packet, and is sent as a rope.
    std::vector<Splice> splices;
    mutable std::unique_ptr<BitRope> rope;
    /// The limit that it breaks, if any.
    const char* broken_limit = nullptr;
    std::unique_ptr<TracedBunch> traced;
    std::unique_ptr<TracedBunch> traced_repeat;
};

/// Encodes each (actor, key) once a tick, however many connections need it.
class ContentCache {
public:
    ContentCache(PackageMap& package_map, const LaneHistory& history, WorkCounters& counters, bool is_tracing)
        : package_map_(package_map), history_(history), counters_(counters), is_tracing_(is_tracing) {}

    void set_tracing(bool is_tracing) { is_tracing_ = is_tracing; }
    void start_tick();
    /// The result, its bits and its exports are valid until the next call.
    const EncodedContent& get(ActorRecord& actor, ContentKey key) {
        // All baselines between the actor's last two versions mean the same.
        if (key.baseline < actor.version) key.baseline = std::min(key.baseline, actor.previous_version);
        if (!actor.has_conditions) key.audience = 0;
        if (key.baseline < actor.tombstones_forgotten_through) key.baseline = 0;
        if (key.baseline == 0) key.audience_changed = false;
        if (key.baseline != 0 || actor.tombstones.empty()) key.was_sent = false;

        const std::uint32_t first = first_entry(actor);
        for (std::uint32_t index = first; index != ActorRecord::nowhere; index = entries_[index].next_for_actor) {
            if (entries_[index].key == key) return entries_[index];
        }
        return add(actor, key, first);
    }

    /// The same with blocks for subobjects that are owed calls. No other connection shares it.
    const EncodedContent& get_with(std::span<const PartingObject* const> parting, const ActorRecord& actor,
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
    /// Those that it has blocks for, but for parting ones.
    std::span<const NetGuid> subobjects(const EncodedContent& content) const {
        return std::span(subobjects_).subspan(content.first_subobject, content.subobject_count);
    }
    std::span<const NeededExport> exports(const EncodedContent& content) const {
        return std::span(exports_).subspan(content.first_export, content.export_count);
    }

private:
    std::uint32_t first_entry(const ActorRecord& actor) const {
        const bool is_cached = actor.first_cached < entries_.size() && entries_[actor.first_cached].actor == &actor;
        return is_cached ? actor.first_cached : ActorRecord::nowhere;
    }
    const EncodedContent& add(ActorRecord& actor, ContentKey key, std::uint32_t next);
    void build(const ActorRecord& actor, EncodedContent& encoded, std::span<const PartingObject* const> parting);
    void add_short_forms(EncodedContent& encoded);
    std::unique_ptr<TracedBunch> trace() const;
    void add_spawn(const ActorRecord& actor);
    void add_subobjects(const ActorRecord& actor, EncodedContent& encoded,
                        std::span<const PartingObject* const> parting);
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
    const LaneHistory& history_;
    WorkCounters& counters_;
    bool is_tracing_;

    std::vector<EncodedContent> entries_;
    BitWriter arena_;
    std::vector<NeededExport> exports_;
    std::vector<NetGuid> subobjects_;
    Content content_;
    std::vector<Removal> removals_;
    LargeValues large_values_;
    /// While a parting object is being added, its `serial`.
    std::uint64_t parting_serial_ = 0;
};

}  // namespace sheaf::detail
