#pragma once

#include "authority/client_connection.hpp"
#include "authority/encode/baseline_tiers.hpp"
#include "authority/encode/bunch_list.hpp"

#include <array>
#include <deque>
#include <span>
#include <vector>

namespace sheaf::detail {

/// Turns a tick's changed actors into *runs* of ready bunches for the channels on a shared baseline, and marks all
/// other channels of those actors as pending.
///
/// A change is encoded once for each of the `BaselineTiers` that needs other bits. While actor after actor is seen by
/// the same connections, their runs only grow longer, and no connection is looked at. For a connection whose baseline
/// is older than the actor, the change is its open.
class RunBuilder {
public:
    RunBuilder(const RecordTable& records, const ConnectionTable& connections, RecentMulticasts& multicasts,
               const EncodeContext& context, WorkCounters& counters)
        : records_(records),
          connections_(connections),
          multicasts_(multicasts),
          package_map_(context.package_map),
          history_(context.history),
          encoder_(context, counters, true) {}

    void add_connection(const ClientConnection& client);

    /// `due` comes from `UpdatePacer::take_due`.
    void build(std::span<const ChannelId> due);
    /// Withdraws the connection's opens, and then its updates, unless they fit into a budget of that size. Their
    /// channels become pending, and so wait their turn.
    void limit(ClientConnection& client, std::size_t bits);
    /// Last of all: joins the lists that some connection takes a long run of.
    void join_long_runs();

    /// They are valid until the next `build`.
    const Runs& runs_for(const ClientConnection& client) const { return shares_[client.index].runs; }

private:
    /// How the current actor reaches the channels of one tier and one audience.
    struct Route {
        enum class Kind : std::uint8_t { nothing_new, individually, update, open };

        std::uint64_t actor_serial = 0;  ///< The route is out of date unless this is `actor_serial_`.
        Kind kind = Kind::nothing_new;
        BunchList* list = nullptr;  ///< The actor's bunch is its last.
    };
    struct Tier {
        Version baseline = 0;
        std::array<Route, audience_count> routes{};
        std::array<BunchList*, audience_count> lists{};
    };
    /// What one connection gets.
    struct Share {
        Version baseline = 0;
        std::uint32_t tier = 0;
        Runs runs;
        std::vector<Run>* last_added_to = nullptr;
    };
    /// The last open in one audience's list.
    struct ListedOpen {
        LastOpen open;
        std::vector<NetGuid> exports;  ///< Only a client that has acked these can take it.
        bool has_new_exports = true;   ///< They differ from those of the open before it.
    };
    /// What the current actor has been encoded to.
    struct Encoding {
        ContentKey key;
        Route::Kind kind = Route::Kind::nothing_new;
        bool depends_on_audience = false;
        BunchPlace place{};
    };
    /// A route that the last actor took.
    struct UsedRoute {
        Tier* tier = nullptr;
        Audience audience = 0;
        const BunchList* list = nullptr;
    };

    void choose_tiers();
    void add_actor(ActorId actor);
    /// Whether the current actor goes where the last one did, for every connection.
    bool continues_runs(std::span<const ChannelState> states);
    void extend_runs();
    void distribute(const ActorChannels& channels, AudienceSet audiences);
    const Route& route_for(Tier& tier, Audience audience) {
        return tier.routes[audience].actor_serial == actor_serial_ ? tier.routes[audience] : find_route(tier, audience);
    }
    const Route& find_route(Tier& tier, Audience audience);
    const Route& find_open_route(Audience audience);
    /// Whether the current actor's channels of that audience may be in different groups, and so see different things.
    [[nodiscard]] bool has_mixed_roles(Audience audience) const {
        return channels_->has_named_groups && (audience & group_audience) != 0;
    }
    void add_to_list(Tier& tier, Audience audience, const BunchPlace& place);
    Encoding encoding_for(const Tier& tier, Audience audience);
    void encode_multicasts();
    BunchList& new_list();

    const RecordTable& records_;
    const ConnectionTable& connections_;
    RecentMulticasts& multicasts_;
    const PackageMap& package_map_;
    const ValueHistory& history_;
    ContentEncoder encoder_;

    std::vector<Share> shares_;       ///< By connection index.
    std::vector<Version> baselines_;  ///< Of all connections, oldest first.
    BaselineTiers rounding_;
    std::vector<Tier> tiers_;
    Tier opens_;  ///< An open is the same for all tiers, so those have lists of their own.
    std::array<ListedOpen, audience_count> listed_opens_;
    std::vector<NetGuid> exports_;
    std::deque<BunchList> lists_;  ///< They are reused from tick to tick.
    std::size_t lists_in_use_ = 0;
    std::size_t due_count_ = 0;

    // Of the current actor.
    const ActorRecord* actor_ = nullptr;
    const ActorChannels* channels_ = nullptr;
    std::uint64_t actor_serial_ = 0;
    /// How many of `baselines_` stand for clients that may lack it.
    std::size_t lacking_ = 0;
    std::vector<Encoding> encodings_;
    BitWriter calls_;
    /// A call refers to an object that has been destroyed since. What a client is told of that depends on its channel.
    bool has_dead_argument_ = false;

    /// The last actor's channels, if each of them got its bunch in a run. Otherwise empty.
    std::span<const ChannelState> last_states_;
    std::vector<UsedRoute> last_routes_;
    /// How many actors have continued those runs since they were last extended.
    std::uint32_t continued_ = 0;
};

}  // namespace sheaf::detail
