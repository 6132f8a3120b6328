#pragma once

#include "values/class_checksums.hpp"
#include "wire/export_codec.hpp"
#include "wire/server_call_codec.hpp"

#include <sheaf/core/object/class.hpp>
#include <sheaf/replication/detail/world_guids.hpp>
#include <sheaf/replication/limits.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// A client's package map: what each GUID that it has heard of stands for.
class GuidTable {
public:
    /// A reference's target came or went.
    struct TargetChange {
        NetGuid guid;
        bool arrived = false;
    };

    /// `max_entries` covers objects, exported names and the targets of pending references.
    explicit GuidTable(Engine& engine, std::size_t max_entries = limits::known_objects)
        : engine_(engine), max_entries_(max_entries), sweep_at_size_(std::min<std::size_t>(1024, max_entries + 1)) {}

    /// Finds the exported static object, now or when `retry_exports` is called. Gives what is wrong, or nothing.
    std::string add_export(const Export& entry);
    /// For after a level or a module has loaded.
    void retry_exports();
    /// The name under which a static object was exported, or null.
    const Export* find_export(NetGuid guid) const;
    /// For errors.
    std::string describe(NetGuid guid) const;
    /// Why the object differs from what was exported, or nothing.
    std::string check(const Export& entry, const Object& object);

    /// Null unless the object is here.
    Object* find(NetGuid guid) const;
    /// What references to that GUID share. It is pending until the object comes.
    AnchorPtr target(NetGuid guid);
    /// As `target`, but an unknown GUID reads as gone.
    AnchorPtr former_target(NetGuid guid) const;
    static ObjectName name_for_server(const AnchorPtr& target);

    void bind(NetGuid guid, Object& object);
    /// The object is about to go, but lives on at the server, so references to it will be pending and not gone.
    void expect_return(NetGuid guid);
    void unbind(const Object& object);
    /// Before a travel: forgets all of the earlier worlds, so that references into them end as gone, late ones too.
    /// `old` is the world that this client holds.
    void forget_worlds_before(const WorldGuids& next, const WorldGuids& old);
    /// Hands references over to their targets, which end them when they go. For when the network is detached.
    void release_all();

    /// From then on it takes no more names, and unknown targets read as gone.
    bool is_overfull() const { return is_overfull_; }
    std::vector<TargetChange>& changes() { return changes_; }

private:
    struct Entry {
        AnchorPtr anchor;
        std::optional<Export> name;
        bool may_return = false;
    };

    Entry& entry_for(NetGuid guid);
    void sweep();
    /// For a GUID whose object is not here.
    bool is_of_past_world(NetGuid guid) const;
    std::string resolve(const Export& entry);
    /// A module that the server unloads and loads again has new GUIDs there, but may be the same objects here.
    void add_alias(NetGuid guid, Object& object);

    Engine& engine_;
    std::unordered_map<std::uint64_t, Entry> entries_;
    ClassChecksums checksums_;
    std::vector<TargetChange> changes_;
    /// Both are empty until the first travel.
    WorldGuids world_;
    WorldGuids last_world_;
    std::size_t max_entries_;
    std::size_t sweep_at_size_;
    bool is_overfull_ = false;
};

}  // namespace sheaf::detail
