#pragma once

#include "authority/package_map.hpp"
#include "authority/records.hpp"
#include "wire/content.hpp"

#include <sheaf/replication/work_counters.hpp>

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
    /// Subobjects removed in this tick get a last block before their removal, for the calls that still await them.
    bool with_departed = false;

    bool operator==(const ContentKey&) const = default;
};

struct NeededExport {
    const Export* entry = nullptr;
    /// It is only referred to, so a client that may not see it must not get its path.
    bool is_reference = false;
};

/// An actor's content blocks, ready to be copied into any bunch with the same key.
struct EncodedContent {
    ContentKey key;
    bool is_open = false;
    bool is_complete = false;  ///< See `BunchHeader::audience`.
    bool is_plain = false;
    std::size_t first_bit = 0;
    std::size_t bit_count = 0;
    std::size_t first_export = 0;
    std::size_t export_count = 0;
    std::size_t next_for_actor = 0;
    /// The limit that it breaks, if any.
    const char* broken_limit = nullptr;
    std::unique_ptr<TracedBunch> traced;
};

/// Encodes each (actor, key) once a tick, however many connections need it.
class ContentCache {
public:
    ContentCache(PackageMap& package_map, const LaneHistory& history, WorkCounters& counters, bool is_tracing)
        : package_map_(package_map), history_(history), counters_(counters), is_tracing_(is_tracing) {}

    void set_tracing(bool is_tracing) { is_tracing_ = is_tracing; }
    void start_tick();
    /// The result, its bits and its exports are valid until the next call.
    const EncodedContent& get(ActorRecord& actor, ContentKey key);

    BitView bits(const EncodedContent& content) const {
        return arena_.view().slice(content.first_bit, content.bit_count);
    }
    std::span<const NeededExport> exports(const EncodedContent& content) const {
        return std::span(exports_).subspan(content.first_export, content.export_count);
    }

private:
    void build(const ActorRecord& actor, EncodedContent& encoded);
    void add_spawn(const ActorRecord& actor);
    void add_subobject(const ObjectRecord& record, EncodedContent& encoded);
    void add_removals(const ActorRecord& actor, const EncodedContent& encoded);
    void add_fields(const ObjectRecord& record, EncodedContent& encoded, bool whole);
    void shorten_numbers(const ObjectRecord& record, Version baseline, std::span<Field> fields) const;
    void need(NetGuid guid, bool is_reference = false);
    void need(const Export& name);
    void need_local_inners(const Object& outer);

    PackageMap& package_map_;
    const LaneHistory& history_;
    WorkCounters& counters_;
    bool is_tracing_;

    std::uint64_t stamp_ = 1;
    std::vector<EncodedContent> entries_;
    BitWriter arena_;
    std::vector<NeededExport> exports_;
    Content content_;
};

}  // namespace sheaf::detail
