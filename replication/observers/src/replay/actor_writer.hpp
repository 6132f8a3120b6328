#pragma once

#include "authority/capture/records.hpp"
#include "replay/definitions.hpp"

#include <unordered_set>

namespace sheaf::detail::replay {

/// Turns the authority's committed state into a replay's records.
class ActorWriter {
public:
    ActorWriter(const Engine& engine, Definitions& definitions) : engine_(engine), definitions_(definitions) {}

    /// What the version that was just sealed changed, if anything. An actor that is new is written whole.
    void write_changes(ByteWriter& frame, const ActorRecord& actor);
    /// Whether the replay has the actor, and not yet its end.
    [[nodiscard]] bool has_written(const ActorRecord& actor) const { return known_.contains(actor.guid.value); }
    /// For a checkpoint, after the commit.
    void write_state(ByteWriter& frame, const ActorRecord& actor);

    /// Call it before the package's classes go, for each actor that has yet to be written.
    void note_unloading(const ActorRecord& actor, const Package& package);

private:
    /// False if the record says nothing.
    bool build(const ActorRecord& actor, bool whole);
    bool add_subobject(const ObjectRecord& record, bool whole);
    void add_removal(const ObjectRecord& record);
    void add_removed_defaults(const ActorRecord& actor);
    void add_object(const ObjectRecord& record, bool whole);
    void store_property(const ObjectRecord& record, std::size_t index, bool whole);
    void store_container(const Property& property, const ContainerCopy& copy, Version version, bool whole);
    void store_blob(ByteWriter& out, const Property& property, const Blob& blob);
    void store(ByteWriter& out, const ValueType& type, const void* value);
    void flush(ByteWriter& frame);

    const Engine& engine_;
    Definitions& definitions_;
    std::unordered_set<std::uint64_t> known_;  ///< The GUIDs of the living objects that the replay has.
    std::unordered_set<const ClassLayout*> unloaded_;
    ByteWriter record_;
    ByteWriter value_;
    ByteWriter element_;
};

}  // namespace sheaf::detail::replay
