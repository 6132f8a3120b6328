#pragma once

#include <sheaf/core/object/object.hpp>
#include <sheaf/observers/trace_writer.hpp>

#include <cstdint>
#include <map>
#include <vector>

namespace sheaf::detail {

/// Writes the `object` records: an authority's for all that gameplay made, a proxy's for the actors that it spawned.
/// It finds them by walking the object graph, since nothing tells replication of an object that does not replicate.
class ObjectLog {
public:
    ObjectLog(const Engine& engine, TraceWriter& trace) : engine_(engine), trace_(trace) {}

    /// Returns the GUIDs of the objects that are gone. `is_late` marks what it finds as older than the trace.
    std::vector<NetGuid> update(std::uint64_t tick, bool is_late);

private:
    struct Entry {
        NetGuid guid;
        bool replicates = false;
        std::uint64_t round = 0;
        /// The serial of its outer, and the version of its record. Together they show any move of the object itself.
        std::pair<std::uint64_t, std::uint64_t> place;
        std::string path;
        Value::Record identity;
    };

    void visit(const Object& object, bool is_in_gameplay, bool has_moved);
    void describe(const Object& object, Entry& entry, bool has_moved);
    void describe_end(Entry& entry);

    const Engine& engine_;
    TraceWriter& trace_;
    std::uint64_t tick_ = 0;
    std::uint64_t round_ = 0;
    bool is_late_ = false;
    std::vector<NetGuid> gone_;
    std::map<std::uint64_t, Entry> entries_;  ///< By the object's serial.
};

}  // namespace sheaf::detail
