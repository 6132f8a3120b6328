#include "proxy/apply/joint_table.hpp"

namespace sheaf::detail {

std::vector<ChannelId> JointTable::add_part(ChannelId channel, const JointTag& tag) {
    if (tag.id <= last_joints_[channel]) return {};
    withdraw(channel);
    last_joints_[channel] = tag.id;
    std::set<ChannelId>& parts = parts_[tag.id];
    parts.insert(channel);
    if (parts.size() < tag.parts) return {};
    std::vector<ChannelId> channels(parts.begin(), parts.end());
    parts_.erase(tag.id);
    return channels;
}

void JointTable::withdraw(ChannelId channel) {
    if (!is_waiting(channel)) return;
    const auto joint = parts_.find(last_joints_.at(channel));
    joint->second.erase(channel);
    if (joint->second.empty()) parts_.erase(joint);
}

void JointTable::forget(ChannelId channel) {
    withdraw(channel);
    last_joints_.erase(channel);
}

bool JointTable::is_waiting(ChannelId channel) const {
    const auto last = last_joints_.find(channel);
    if (last == last_joints_.end()) return false;
    const auto joint = parts_.find(last->second);
    return joint != parts_.end() && joint->second.contains(channel);
}

}  // namespace sheaf::detail
