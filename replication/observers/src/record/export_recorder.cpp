#include "record/export_recorder.hpp"

#include <utility>

namespace sheaf::detail {

ExportRecorder::ExportRecorder(const ClientConnection& client, const PackageMap& package_map, FrameWriter& frames)
    : client_(client), package_map_(package_map), frames_(frames), changes_seen_(client.baselines.export_changes()) {
    std::set<NetGuid> in_flight;
    client.in_flight.packets().for_each(
        [&](const SentPacket& packet) { in_flight.insert(packet.exports.begin(), packet.exports.end()); });
    for (const ChannelSlot channel : client.queues.channels()) {
        if (const ReliableBunch* bunch = client.queues.find_bunch(channel))
            in_flight.insert(bunch->exports.begin(), bunch->exports.end());
    }
    if (changes_seen_ == 0 && in_flight.empty()) return;

    for (std::uint64_t index = 1; index <= package_map.static_count(); ++index) {
        const Export* entry = package_map.find_export(NetGuid::make(index, true));
        if (entry != nullptr && (client.baselines.has_export(entry->guid) || in_flight.contains(entry->guid)))
            record(*entry, true);
    }
}

void ExportRecorder::record_sent(std::span<const NetGuid> guids) {
    for (const NetGuid guid : guids) {
        if (const Export* entry = recorded_.contains(guid) ? nullptr : package_map_.find_export(guid))
            record(*entry, false);
    }
}

void ExportRecorder::record(const Export& entry, bool is_earlier) {
    const bool is_acked = client_.baselines.has_export(entry.guid);
    recorded_.insert(entry.guid);
    if (!is_acked) unacked_.push_back(entry.guid);
    FrameOut& out = frames_.begin(Entry::export_sent);
    out.natural(client_.player.id());
    out.guid(entry.guid);
    out.guid(entry.outer);
    out.text(entry.name);
    out.byte(is_acked);
    out.byte(is_earlier);
}

bool ExportRecorder::update() {
    if (std::exchange(changes_seen_, client_.baselines.export_changes()) == client_.baselines.export_changes())
        return false;
    std::erase_if(unacked_, [&](NetGuid guid) {
        if (!client_.baselines.has_export(guid)) return !recorded_.contains(guid);
        record_event(Entry::export_acked, guid);
        return true;
    });
    return true;
}

void ExportRecorder::forget_expired() {
    std::erase_if(recorded_, [&](NetGuid guid) {
        if (package_map_.find_export(guid) != nullptr) return false;
        record_event(Entry::export_expired, guid);
        return true;
    });
}

void ExportRecorder::record_event(Entry event, NetGuid guid) {
    FrameOut& out = frames_.begin(event);
    out.natural(client_.player.id());
    out.guid(guid);
}

}  // namespace sheaf::detail
