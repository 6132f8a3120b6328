#pragma once

#include "authority/capture/records.hpp"

#include <sheaf/core/detail/function_ref.hpp>

#include <list>
#include <map>
#include <optional>
#include <span>

namespace sheaf::detail {

/// Which actors one client must be sent together, since it has yet to ack changes that were tied.
///
/// A bunch always holds its actor's newest state, so overlapping ties merge into one *tied set*: if A is tied to B, and
/// B later to C, then C needs the newer B, which needs A. An actor without a channel stays in its set too, since it may
/// get one, or pass a subobject on, while the client still holds that subobject elsewhere.
class ChannelTies {
public:
    struct Member {
        /// Its record may have been erased and used again, which `guid` tells.
        const ActorRecord* actor = nullptr;
        Version first = 0;  ///< Of its oldest and its newest tie.
        Version last = 0;
    };

    struct TiedSet {
        std::map<NetGuid, Member> members;
        /// What has become of it in the current send.
        enum class Progress : std::uint8_t { none, sent, blocked } progress = Progress::none;
    };

    [[nodiscard]] bool empty() const { return sets_.empty(); }
    [[nodiscard]] const std::list<TiedSet>& sets() const { return sets_; }
    /// Null if the actor is in none.
    [[nodiscard]] TiedSet* find(const ActorRecord& actor) const {
        const auto found = set_by_guid_.find(actor.guid);
        return found != set_by_guid_.end() ? found->second : nullptr;
    }

    void add(std::span<const ActorRecord* const> actors, Version version);
    /// Before each send: drops the members that are older than all that is unacked in their set. `oldest_unacked` gives
    /// the oldest tied version of a member that the client may lack.
    void start_send(FunctionRef<std::optional<Version>(const Member&)> oldest_unacked);

private:
    /// A set that is merged into another stays empty until the next send.
    std::list<TiedSet> sets_;
    std::map<NetGuid, TiedSet*> set_by_guid_;
};

}  // namespace sheaf::detail
