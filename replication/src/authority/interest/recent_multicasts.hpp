#pragma once

#include "authority/capture/records.hpp"
#include "wire/bunch_codec.hpp"

#include <sheaf/replication/limits.hpp>

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

namespace sheaf::detail {

/// The multicasts that travel with their actors' shared updates, so that no channel queues them. Each stays here until
/// every shared baseline has passed it. A channel that leaves its shared baseline sooner copies what it may still lack
/// into its own queue, and from there they are resent like any other call.
class RecentMulticasts {
public:
    /// The most reliable ones that it holds. A connection's queue must have room for them all.
    static constexpr std::size_t max_reliable = limits::queued_calls / 4;

    struct Entry {
        const ObjectRecord* target = nullptr;
        SharedCall call;
        Version version = 0;                      ///< It goes out with the first send of this version.
        std::optional<std::uint32_t> sequence{};  ///< Only a reliable one has one.
    };

    bool empty() const { return entries_.empty(); }
    /// False if the actor's calls would no longer fit into a short bunch, or too many are unacked.
    bool has_room(const Entry& entry) const;
    void add(Entry entry);

    /// The actor's that are newer than that version, oldest first. The result is valid until the next call.
    std::span<const Entry* const> since(const ActorRecord& actor, Version version);
    bool has_any_since(const ActorRecord& actor, Version version) const;
    bool has_reliable_since(ActorId actor, Version version) const;
    /// Visits the reliable ones that are newer than that version, with their actors. It must add none.
    void for_each_reliable_since(Version version, FunctionRef<void(ActorId, const Call&)> visit) const;

    void for_each_call(const auto& visit) const {
        for (const Link& each : entries_) visit(each.call);
    }

    /// The newest version that has been sent.
    Version sent_through() const { return sent_through_; }
    void on_sent(Version newest) { sent_through_ = newest; }

    /// Call it once no channel of the actor takes multicasts any more.
    void forget(const ActorRecord& actor);
    /// Drops all up to that version. `expire` is first called for the actor of each reliable one that is newer than
    /// `acked`.
    void forget_through(Version version, Version acked, FunctionRef<void(ActorId)> expire);

private:
    /// Counts the entries from 1, so that zero is none.
    using Position = std::uint64_t;
    struct Link : Entry {
        ActorId actor = no_actor;
        Position previous = 0;        ///< Of the same actor.
        std::size_t bits_so_far = 0;  ///< Of the actor's calls in this version.
    };

    const Link* find(Position position) const {
        return position >= first_ ? &entries_[static_cast<std::size_t>(position - first_)] : nullptr;
    }
    const Link* newest_of(ActorId actor) const {
        return !empty() && actor < newest_by_actor_.size() ? find(newest_by_actor_[actor]) : nullptr;
    }
    std::size_t bits_with(const Entry& entry) const;

    std::deque<Link> entries_;
    Position first_ = 1;
    std::vector<Position> newest_by_actor_;
    std::size_t reliable_count_ = 0;
    Version sent_through_ = 0;
    std::vector<const Entry*> found_;
};

}  // namespace sheaf::detail
