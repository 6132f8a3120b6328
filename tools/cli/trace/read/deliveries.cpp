#include "read/deliveries.hpp"

#include <utility>

namespace sheaf::trace {

bool introduces(const Bunch& bunch, const Block& block) {
    return block.kind == BlockKind::create || block.kind == BlockKind::bind ||
           (bunch.open && block.guid == bunch.actor);
}

std::set<NetGuid> removed_guids(const Bunch& bunch) {
    std::set<NetGuid> guids;
    for (const Block& block : bunch.blocks) {
        if (block.kind == BlockKind::remove) guids.insert(block.guid);
    }
    return guids;
}

std::vector<NetGuid> introduced_guids(const Bunch& bunch) {
    std::vector<NetGuid> guids;
    guids.reserve(bunch.exports.size());
    for (const detail::TracedExport& entry : bunch.exports) guids.push_back(entry.guid);
    for (const Block& block : bunch.blocks) {
        if (introduces(bunch, block)) guids.push_back(block.guid);
    }
    return guids;
}

void Deliveries::sent(const Bunch& bunch) {
    const std::vector<NetGuid> guids = introduced_guids(bunch);
    const bool is_held = bunch.part || bunch.joint;
    if (guids.empty() && !is_held) return;
    InFlight& packet = packets_[bunch.packet];
    const std::uint32_t channel = bunch.channel.value_or(0);
    if (is_held) packet.parts.push_back({channel, bunch.part.value_or(detail::TracedPart{0, 1}), bunch.joint});
    std::vector<NetGuid>& waiting = is_held ? splits_[channel].guids : packet.guids;
    waiting.insert(waiting.end(), guids.begin(), guids.end());
}

std::vector<NetGuid> Deliveries::on_delivery_status(const Event& status) {
    const auto packet = packets_.extract(status.natural("packet"));
    if (packet.empty() || status.name != "packet_acked") return {};
    std::vector<NetGuid> guids = std::move(packet.mapped().guids);
    for (const auto& [channel, part, joint] : packet.mapped().parts) {
        Split& split = splits_[channel];
        split.acked_parts.insert(part.index);
        if (split.acked_parts.size() < part.count) continue;
        std::vector<NetGuid>& next = joint ? joints_[joint->id].guids : guids;
        next.insert(next.end(), split.guids.begin(), split.guids.end());
        splits_.erase(channel);
        if (!joint) continue;

        Joint& held = joints_[joint->id];
        held.acked_channels.insert(channel);
        if (held.acked_channels.size() < joint->parts) continue;
        guids.insert(guids.end(), held.guids.begin(), held.guids.end());
        joints_.erase(joint->id);
    }
    return guids;
}

}  // namespace sheaf::trace
