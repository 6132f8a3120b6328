#pragma once

#include "authority/capture/records.hpp"
#include "authority/util/channel_set.hpp"

#include <sheaf/core/detail/function_ref.hpp>

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// What a client must have loaded before a channel may send.
struct Home {
    WorldNumber world = 0;
    NetGuid level;  ///< Zero unless it is an added level.
    bool operator==(const Home&) const = default;
};

inline Home present_home(const ActorRecord& actor) {
    return {actor.world, actor.is_in_added_level ? actor.outer_guid : NetGuid{}};
}

/// The added levels that one client has, and those that its channels need. It lists only the channels whose actors are
/// in such a level or may change worlds. A closing channel keeps its home, wherever its actor goes.
class ChannelHomes {
public:
    /// Null if it is not listed.
    [[nodiscard]] const Home* find(ChannelSlot slot) const {
        const auto found = homes_.empty() ? homes_.end() : homes_.find(slot);
        return found != homes_.end() ? &found->second : nullptr;
    }
    void set(ChannelSlot slot, const Home& home);
    /// The client may hold the actor in the channel's present level until it acks that version, so the level must stay.
    void keep_level_until(ChannelSlot slot, Version version);
    void release_kept_levels(FunctionRef<bool(ChannelSlot, Version)> is_acked);
    void erase(ChannelSlot slot);

    [[nodiscard]] bool is_needed(NetGuid level) const { return channel_counts_.contains(level); }
    [[nodiscard]] bool is_loaded(NetGuid level) const { return !level || loaded_.contains(level); }
    [[nodiscard]] const std::set<NetGuid>& loaded() const { return loaded_; }
    /// What the client was last told to have.
    [[nodiscard]] const std::set<NetGuid>& told() const { return told_; }
    /// A level counts as unloaded from `tell` on, and as loaded only from `confirm` on. That gives the new ones.
    void tell(std::set<NetGuid> levels);
    std::set<NetGuid> confirm();

    /// The client has yet to hear that these are gone.
    std::vector<NetGuid> removed;
    /// Those that it has ever been told to load, until it hears that they are gone.
    std::set<NetGuid> visited;
    /// Whether what it should have may differ from `told`.
    bool is_stale = true;

private:
    struct Kept {
        ChannelSlot slot = 0;
        NetGuid level;
        Version version = 0;
    };

    void add_use(NetGuid level);
    void drop_use(NetGuid level);

    std::unordered_map<ChannelSlot, Home> homes_;
    std::vector<Kept> kept_;
    std::map<NetGuid, std::size_t> channel_counts_;
    std::set<NetGuid> told_;
    std::set<NetGuid> loaded_;
};

}  // namespace sheaf::detail
