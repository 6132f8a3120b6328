#pragma once

#include <sheaf/core/base/key_values.hpp>
#include <sheaf/core/base/math.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/object/object.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf {

namespace detail {
struct ConnectionAccess;
struct GameAccess;

}  // namespace detail

/// Statistics of a connection, as one side measures them.
struct ConnectionStats {
    Seconds round_trip{0};
    double loss = 0;  ///< The recent share of sent packets that were lost, 0 to 1.
    double sent_bytes_per_second = 0;
    double received_bytes_per_second = 0;
    std::uint64_t sent_bytes = 0;
    std::uint64_t received_bytes = 0;
    std::uint64_t sent_packets = 0;
    std::uint64_t lost_packets = 0;
    std::size_t queued_bytes = 0;  ///< Reliable calls and split bunches that are not yet acked.
    std::uint64_t refused_calls = 0;
};

/// A player as the authority knows them: a remote client, or a listen server's or standalone game's own player.
/// In split screen, each further player of a process has one too, and shares the link of its `primary`.
class SHEAF_CORE_API Connection final : public Object {
    SHEAF_CLASS(Connection, Object);

public:
    /// Counts from 1 and is never reused. It is `conn` in traces.
    std::uint32_t id() const { return id_; }
    /// Unique in the match.
    const std::string& player_name() const { return player_name_; }
    /// These two are as in their `LoginRequest`.
    const std::string& identity() const { return identity_; }
    [[nodiscard]] const KeyValues& login_options() const { return login_options_; }
    /// Whether it is the authority's own player.
    bool is_local() const { return local_; }
    /// Whether the player has lost their connection and may still resume. They stay logged in and keep their actors.
    bool is_away() const { return away_; }
    /// Whether the player has loaded the current world. After a travel it is false until `entered_world`.
    bool is_in_world() const { return in_world_; }

    /// The first player of the same process, whose link this one shares. For that player it is this connection.
    [[nodiscard]] Connection& primary() { return primary_ ? *primary_ : *this; }
    [[nodiscard]] const Connection& primary() const { return primary_ ? *primary_ : *this; }
    [[nodiscard]] bool is_primary() const { return !primary_; }
    /// The other players whose `primary` this is, oldest first.
    [[nodiscard]] std::vector<Connection*> secondaries() const;

    /// A player is in any number of groups: see `Actor::group`.
    void join_group(std::string_view group);
    void leave_group(std::string_view group);
    bool is_in_group(std::string_view group) const;

    /// The actor from which distance relevance is measured. Without one, that rule shows only the player's own actors.
    void set_view_target(Actor* actor);
    Actor* view_target() const;
    /// Measures from this actor too, until it is removed or destroyed. Possession and `set_view_target` leave it alone.
    void add_view_target(Actor& actor);
    /// Stops measuring from the actor, whether it was set or added.
    void remove_view_target(Actor& actor);
    /// `view_target`, if there is one, and then the added ones, each once.
    [[nodiscard]] std::vector<Actor*> view_targets() const;

    /// Overrides `ServerOptions::bytes_per_second` for this connection's link.
    void set_bytes_per_second(std::size_t budget) { primary().byte_budget_ = budget; }
    /// Empty unless it was overridden.
    std::optional<std::size_t> bytes_per_second() const { return primary().byte_budget_; }

    /// Those of its link. All zero for a local player.
    ConnectionStats stats() const;

    /// Disconnects a remote client at the end of the tick. The client first runs the reliable calls made until then,
    /// and gets `reason`. A secondary player is logged out alone, and a primary one takes its secondaries along.
    void kick(std::string_view reason);
    /// Empty until `kick` is called.
    const std::optional<std::string>& kick_reason() const { return kick_reason_; }

private:
    friend class Actor;
    friend struct detail::ConnectionAccess;
    friend struct detail::GameAccess;

    void sheaf_life_ends(EndPlayReason reason) override;
    void groups_changed();
    void note_owned(Actor& actor);

    std::uint32_t id_ = 0;
    std::string player_name_;
    std::string identity_;
    bool local_ = false;
    bool away_ = false;
    bool in_world_ = false;
    std::uint32_t login_number_ = 0;  ///< See `LocalPlayer::login_number_`.
    Ref<Connection> primary_;
    /// One that has logged out stays until it is freed, so that its link still owns the actors that end with it.
    std::vector<Ref<Connection>> secondaries_;
    std::vector<Ref<Actor>> added_view_targets_;
    std::set<std::string, std::less<>> groups_;
    /// The actors on which this connection was set directly. Stale entries are removed lazily.
    std::vector<Ref<Actor>> owned_;
    Ref<Actor> view_target_;
    std::optional<std::size_t> byte_budget_;
    std::optional<std::string> kick_reason_;

    KeyValues login_options_;
};

}  // namespace sheaf
