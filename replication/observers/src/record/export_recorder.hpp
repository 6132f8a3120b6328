#pragma once

#include "authority/pipeline.hpp"
#include "journal/frame_writer.hpp"

#include <cstdint>
#include <set>
#include <span>
#include <vector>

namespace sheaf::detail {

/// Notes which names one client has been sent and has acked. A trace that begins later needs them, since they are sent
/// only once.
class ExportRecorder {
public:
    /// Has the trace describe those that were sent before.
    ExportRecorder(const ClientConnection& client, const PackageMap& package_map, FrameWriter& frames);

    void record_sent(std::span<const NetGuid> guids);
    /// Once a send. Returns whether the client has acked or forgotten any since the last call.
    bool update();
    /// Call it when the client has loaded a world or a level.
    void forget_expired();

private:
    void record(const Export& entry, bool is_earlier);
    void record_event(Entry event, NetGuid guid);

    const ClientConnection& client_;
    const PackageMap& package_map_;
    FrameWriter& frames_;
    std::set<NetGuid> recorded_;
    std::vector<NetGuid> unacked_;
    std::uint32_t changes_seen_;
};

}  // namespace sheaf::detail
