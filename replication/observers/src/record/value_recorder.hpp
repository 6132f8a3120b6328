#pragma once

#include "authority/pipeline.hpp"
#include "journal/frame_writer.hpp"

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// Notes what each commit changes in the authority's records, so that the decoder can keep a copy of them.
class ValueRecorder {
public:
    /// It is told of each property that can hold references and has changed, and of each value that it has got.
    using ChangeHandler = FunctionRef<void(const ObjectRecord&, std::size_t property, const Blob* value)>;

    ValueRecorder(const AuthorityView& view, FrameWriter& frames) : view_(view), frames_(frames) {}

    /// Call it once the change set has its version. The first call notes every record.
    void record_commit(ChangeHandler on_change);
    /// Makes sure that the decoder knows the class. Call it outside an entry.
    std::size_t number_of(const ClassLayout& layout);
    /// Appends the fields that changed after that version, or all of them after zero.
    void put_fields(FrameOut& out, const ObjectRecord& record, Version since);

private:
    struct KnownActor {
        NetGuid guid;
        std::uint32_t next_number = 0;  ///< The subobjects from this number on are new.
        bool is_destroyed = false;
    };

    KnownActor& known(const ActorRecord& actor);
    void record_structure(const ActorRecord& actor);
    void record_changes(const ActorRecord& actor, std::uint32_t first_new_number);
    void record_whole(const ObjectRecord& record);
    void record_without_class(const ActorRecord& actor);
    void put_container(FrameOut& out, const ObjectRecord& record, std::size_t index, Version since);
    void put_blob(FrameOut& out, const ObjectRecord& record, std::size_t index, const Blob& value);

    const AuthorityView& view_;
    FrameWriter& frames_;
    Version recorded_through_ = 0;
    bool has_recorded_all_ = false;
    const ChangeHandler* on_change_ = nullptr;  ///< Set during `record_commit`.
    std::vector<KnownActor> known_;             ///< By `ActorId`.
    std::unordered_map<const ClassLayout*, std::size_t> class_numbers_;

    // Scratch space.
    std::vector<std::uint64_t> removed_ids_;
    ContainerCopy::SetElements set_elements_;
};

}  // namespace sheaf::detail
