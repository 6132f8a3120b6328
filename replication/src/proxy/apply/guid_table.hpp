#pragma once

#include "proxy/read/decoded_bunch.hpp"
#include "values/class_checksums.hpp"
#include "wire/server_call_codec.hpp"

#include <sheaf/core/object/class.hpp>
#include <sheaf/replication/detail/world_guids.hpp>
#include <sheaf/replication/export.hpp>
#include <sheaf/replication/limits.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// A client's package map: what each GUID that it has heard of stands for.
class SHEAF_REPLICATION_API GuidTable final : public GuidLookup {
public:
    /// A reference's target came or went.
    struct TargetChange {
        NetGuid guid;
        bool arrived = false;
    };

    /// `max_entries` covers objects, exported names and the targets of pending references.
    explicit GuidTable(Engine& engine, std::size_t max_entries = limits::known_objects)
        : engine_(engine), max_entries_(max_entries), sweep_at_size_(std::min<std::size_t>(1024, max_entries + 1)) {}

    /// Finds the exported static object, now or when `retry_exports` is called.
    Result<> add_export(const Export& entry) override;
    /// For after a level or a module has loaded.
    void retry_exports();
    const Export* find_export(NetGuid guid) const override;
    /// An error if the object's class differs from the one that was exported.
    Result<> check(const Export& entry, const Object& object);

    Object* find(NetGuid guid) const override;
    /// The anchor that all references to that GUID share. It is pending until the object arrives.
    AnchorPtr target(NetGuid guid);
    /// As `target`, but an unknown GUID reads as gone.
    AnchorPtr former_target(NetGuid guid) const;
    static ObjectName name_for_server(const AnchorPtr& target);

    void bind(NetGuid guid, Object& object);
    /// The object is about to go, but lives on at the server, so references to it will be pending and not gone.
    void expect_return(NetGuid guid, bool may_return = true);
    /// The same for the object and all inside it. An inner for which `lives` is false is skipped, with all inside that.
    void expect_return_of_all(const Object& object, bool (*lives)(const Object&) = nullptr);
    void unbind(const Object& object);
    /// Before a travel: forgets all of the earlier worlds, so that references into them end as gone, late ones too.
    /// `old` is the world that this client holds. A subobject may have been moved out of its world in time, so
    /// references to a dynamic GUID still resolve if that arrives.
    void forget_worlds_before(const WorldGuids& next, const WorldGuids& old);
    /// Forgets the names in added levels that are gone and not loaded, so that references into them end as gone.
    void forget_levels(const std::set<NetGuid>& levels);
    /// Call it when the network is detached. Each object takes over its anchor, and ends it when it is freed.
    void release_all();

    /// Whether it is past `max_entries`. It then takes no more names, and unknown targets read as gone.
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
    Result<> resolve(const Export& entry);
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
