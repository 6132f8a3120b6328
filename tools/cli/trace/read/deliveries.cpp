#include "read/deliveries.hpp"

#include <utility>

namespace sheaf::trace {

bool introduces(const Bunch& bunch, const Block& block) {
    return block.kind == BlockKind::create || block.kind == BlockKind::bind ||
           (bunch.open && block.guid == bunch.actor);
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
    if (guids.empty() && !bunch.part) return;
    InFlight& packet = packets_[bunch.packet];
    const std::uint32_t channel = bunch.channel.value_or(0);
    if (bunch.part) packet.parts.push_back({channel, *bunch.part});
    std::vector<NetGuid>& waiting = bunch.part ? splits_[channel].guids : packet.guids;
    waiting.insert(waiting.end(), guids.begin(), guids.end());
}

std::vector<NetGuid> Deliveries::on_delivery_status(const Event& status) {
    const auto packet = packets_.extract(status.natural("packet"));
    if (packet.empty() || status.name != "packet_acked") return {};
    std::vector<NetGuid> guids = std::move(packet.mapped().guids);
    for (const auto& [channel, part] : packet.mapped().parts) {
        Split& split = splits_[channel];
        split.acked_parts.insert(part.index);
        if (split.acked_parts.size() < part.count) continue;
        guids.insert(guids.end(), split.guids.begin(), split.guids.end());
        splits_.erase(channel);
    }
    return guids;
}

}  // namespace sheaf::trace
