#include "authority/interest/channel_homes.hpp"

#include <utility>

namespace sheaf::detail {

void ChannelHomes::add_use(NetGuid level) {
    if (level && ++channel_counts_[level] == 1) is_stale = true;
}

void ChannelHomes::drop_use(NetGuid level) {
    if (!level || --channel_counts_.at(level) > 0) return;
    channel_counts_.erase(level);
    is_stale = true;
}

void ChannelHomes::set(ChannelSlot slot, const Home& home) {
    add_use(home.level);
    drop_use(std::exchange(homes_[slot], home).level);
}

void ChannelHomes::keep_level_until(ChannelSlot slot, Version version) {
    const Home* home = find(slot);
    if (home == nullptr || !home->level) return;
    add_use(home->level);
    kept_.push_back({slot, home->level, version});
}

void ChannelHomes::release_kept_levels(FunctionRef<bool(ChannelSlot, Version)> is_acked) {
    std::erase_if(kept_, [&](const Kept& each) {
        if (!is_acked(each.slot, each.version)) return false;
        drop_use(each.level);
        return true;
    });
}

void ChannelHomes::erase(ChannelSlot slot) {
    if (homes_.empty()) return;
    const auto home = homes_.extract(slot);
    if (!home) return;
    drop_use(home.mapped().level);
    release_kept_levels([&](ChannelSlot each, Version /*version*/) { return each == slot; });
}

void ChannelHomes::tell(std::set<NetGuid> levels) {
    told_ = std::move(levels);
    visited.insert(told_.begin(), told_.end());
    std::erase_if(loaded_, [&](NetGuid each) { return !told_.contains(each); });
}

std::set<NetGuid> ChannelHomes::confirm() {
    std::set<NetGuid> added = told_;
    std::erase_if(added, [&](NetGuid each) { return loaded_.contains(each); });
    loaded_ = told_;
    is_stale = true;
    return added;
}

}  // namespace sheaf::detail
