#pragma once

#include "authority/capture/package_map.hpp"
#include "authority/capture/retained_object.hpp"
#include "authority/encode/encoded_content.hpp"
#include "authority/encode/large_values.hpp"
#include "authority/encode/removals.hpp"
#include "authority/encode/shape_finder.hpp"
#include "wire/content_writer.hpp"

#include <sheaf/replication/work_counters.hpp>

#include <cassert>
#include <span>
#include <vector>

namespace sheaf::detail {

/// What every encoder reads.
struct EncodeContext {
    const PackageMap& package_map;
    const ValueHistory& history;
    LargeValues& large_values;
};

/// Writes what changed in an actor since a baseline into an arena, by its class's plan. Each thread has its own.
class ContentEncoder {
public:
    using Retained = std::span<const RetainedObject* const>;

    /// See `ShapeFinder` for `favours_repeats`.
    ContentEncoder(const EncodeContext& context, WorkCounters& counters, bool favours_repeats)
        : context_(context), counters_(counters), shapes_(context.history, favours_repeats) {}

    /// Ends the life of all that it has encoded.
    void clear();
    EncodedContent encode(const ActorRecord& actor, const ContentKey& key, Retained retained = {});
    /// A general bunch of plain content and these calls, which end with `CallSequence::write_end`.
    BunchPlace with_calls(const EncodedContent& content, BitView calls);
    /// An open for a client that has acked all its static exports. It is a sibling if it follows `previous`.
    BunchPlace as_open(const EncodedContent& content, const LastOpen& open, const LastOpen& previous);

    // These views are valid until it next encodes.
    ReadyBunch bunch_at(const BunchPlace& place) const {
        const BitView all = arena_.view();
        return {all.slice(place.start, place.whole_bits),
                all.slice(place.start + place.whole_bits, place.shortened_bits), place.follows, place.key};
    }
    /// Less its splices.
    BitView bits(const EncodedContent& content) const {
        constexpr unsigned form_bits = code_of(BunchForm::plain).size;
        return arena_.view().slice(content.plain.start + form_bits, content.plain.whole_bits - form_bits);
    }
    const BitRope& rope(const EncodedContent& content) const;
    /// The subobjects that it has blocks for, except retained ones.
    std::span<const NetGuid> subobjects(const EncodedContent& content) const {
        return std::span(subobjects_).subspan(content.first_subobject, content.subobject_count);
    }
    std::span<const NeededExport> exports(const EncodedContent& content) const {
        return std::span(exports_).subspan(content.first_export, content.export_count);
    }

private:
    /// The content that is being written.
    struct Job {
        const ActorRecord& actor;
        const ContentKey& key;
        ContentWriter& writer;
        EncodedContent& encoded;
        std::uint64_t retained_serial = 0;  ///< While a retained object is being added, its `serial`.
    };

    void add_spawn(Job& job);
    void add_subobjects(Job& job, Retained retained);
    void list_subobjects(const Job& job);
    void add_retained(Job& job, const RetainedObject& retained);
    void add_subobject(Job& job, const ObjectRecord& record);
    void add_whole_subobject(Job& job, const ObjectRecord& record, NetGuid outer);
    void add_fields(Job& job, const ObjectRecord& record, bool whole);

    // In these, `since` is zero for the whole value.
    void add_blob(Job& job, const ObjectRecord& record, std::size_t index, Version since);
    void add_container(Job& job, const ObjectRecord& record, std::size_t index, Version since);
    /// Appends a value that `write` gives, or splices it in if it is large. `list` visits its blobs.
    using BlobVisitor = FunctionRef<void(const Blob&)>;
    void add_value(Job& job, const LargeValues::Key& key, FunctionRef<void(BlobVisitor)> list,
                   FunctionRef<void(BitWriter&)> write);

    void need(NetGuid guid, bool is_reference = false);
    void need(const Export& name);
    void need_local_inners(const Object& outer);

    EncodeContext context_;
    WorkCounters& counters_;
    ShapeFinder shapes_;
    BitWriter arena_;
    std::vector<NeededExport> exports_;
    std::vector<NetGuid> subobjects_;

    // Scratch space.
    BitWriter values_;

    std::vector<const ObjectRecord*> listed_;
    std::vector<Removal> removals_;
    std::vector<std::uint64_t> removed_ids_;
    ContainerCopy::SetElements set_elements_;
    StructPatcher patcher_;
};

}  // namespace sheaf::detail
