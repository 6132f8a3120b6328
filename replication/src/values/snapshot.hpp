#pragma once

#include "values/blob.hpp"
#include "wire/field_codec.hpp"

#include <sheaf/core/object/class.hpp>

#include <cstdint>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// Counts the commits that changed anything, from 1. As a baseline, 0 means that the client may hold nothing.
using Version = std::uint32_t;

struct ElementCopy {
    std::int64_t order = 0;
    Blob value;
};

struct ContainerCopy {
    struct Edit {
        Version version = 0;
        std::uint64_t id = 0;
    };

    std::map<std::uint64_t, ElementCopy> elements;
    /// The authority's recent edits, oldest first. One whose element is missing is a tombstone.
    std::vector<Edit> edits;
    /// The edits up to this version have been dropped, so an older baseline needs the whole container.
    Version forgotten_through = 0;
    /// On a proxy: the edits since it last compared its size with the live container's.
    std::size_t edits_since_count = 0;

    /// The edit that brings a copy from that version up to date. From zero, it replaces the whole container.
    ContainerEdit edit_since(Version baseline) const;
};

/// An object's properties as they are on the wire: what the server last committed, or what a client last received.
struct Snapshot {
    std::vector<Lane> lanes;
    std::vector<Blob> blobs;
    std::vector<ContainerCopy> containers;
};

/// Where each of a class's properties lies in a snapshot.
struct ClassLayout {
    explicit ClassLayout(const Class& described);

    const Class& type;
    std::span<const Property> properties;
    std::vector<std::uint32_t> offsets;  ///< Into the lanes, the blobs or the containers, by the property's kind.
    /// What an omitted property means. References are null and containers empty, whatever the default object holds.
    Snapshot defaults;
    bool has_conditions = false;

    std::span<Lane> lanes(Snapshot& values, std::size_t index) const {
        return {&values.lanes[offsets[index]], properties[index].quantiser->lane_bits.size()};
    }
    std::span<const Lane> lanes(const Snapshot& values, std::size_t index) const {
        return {&values.lanes[offsets[index]], properties[index].quantiser->lane_bits.size()};
    }
    auto& blob(auto& values, std::size_t index) const { return values.blobs[offsets[index]]; }
    auto& container(auto& values, std::size_t index) const { return values.containers[offsets[index]]; }

    /// The property's whole value.
    Field field(const Snapshot& values, std::size_t index) const;

    bool is_default(const Snapshot& values, std::size_t index) const;
    /// Whether a level's file set the property, given the object's dirty bits as the level opens. Both sides then have
    /// the value, so it is not sent. References are the exception, since only the server can give their GUIDs.
    bool is_set_by_level(const Snapshot& values, std::uint64_t dirty_bits, std::size_t index) const;
    /// All of a live object's properties.
    Snapshot capture(Object& object, GuidOfTarget guid_of_target) const;
};

class ClassLayouts {
public:
    const ClassLayout& of(const Class& type);

private:
    /// By serial, since a class that is loaded later may get an unloaded one's address.
    std::unordered_map<std::uint64_t, ClassLayout> layouts_;
};

}  // namespace sheaf::detail
