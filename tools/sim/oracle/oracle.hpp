#pragma once

#include "oracle/likeness.hpp"

#include <iosfwd>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace sim {

/// What a client's link was given, for the promise about size.
struct Pace {
    double bytes_per_tick = std::numeric_limits<double>::infinity();
    /// For how many ticks large packets may arrive with no news of a lively actor. It grows with loss and jitter.
    unsigned patience = 10;
};

/// Is told what each side of a match does, and holds that to the eight promises.
///
/// A tick is `begin_tick`, what the server does, `end_server_tick`, and then for each client what it does and
/// `end_client_tick`.
class Oracle {
public:
    void begin_tick() { ++tick_; }
    Tick tick() const { return tick_; }

    // The server.
    void level_placed(const ActorFacts& actor) { history_.record_filed(tick_, actor); }
    /// `actor`, or something inside it, is about to go. 0 stands for every actor.
    void about_to_remove(Id actor, std::span<const ActorFacts> world, const Players& players);
    /// The number that the next call in either direction will have, if it is queued.
    std::uint32_t next_call() const { return static_cast<std::uint32_t>(calls_.size()); }
    void server_called(const CallFacts& call);
    void server_ran(std::uint32_t call, std::size_t caller, Id object, bool is_permitted);
    void packet_sent(std::size_t client, std::span<const std::uint8_t> bytes, bool arrives);
    void end_server_tick(std::span<const ActorFacts> world, const Players& players);
    /// The same, for a tick in which neither the game nor the players have changed.
    void end_idle_server_tick();

    // A client. `view` is the actor of the object in question, as it is at that moment.
    void set_pace(std::size_t client, const Pace& pace) { clients_.at(client).pace = pace; }
    void lived(std::size_t client, LifeStep step, Id object, const ActorFacts& view);
    void notified(std::size_t client, Id object, std::size_t field, std::optional<std::uint64_t> previous,
                  const ActorFacts& view);
    void client_ran(std::size_t client, std::uint32_t call, Id object, const ActorFacts& view);
    void client_called(const CallFacts& call);
    void end_client_tick(std::size_t client, std::span<const ActorFacts> world);
    /// Writes have stopped, and both sides say that all has arrived.
    void settled(std::size_t client, std::span<const ActorFacts> world);
    /// Every side has been destroyed.
    void match_ended();

    /// Only the first violation of each promise is kept, since the rest mostly follow from it.
    void report(int promise, std::string message);
    const std::vector<Violation>& violations() const { return violations_; }

    /// Every state of every actor, with who saw it, and then every call: a line each.
    void write_history(std::ostream& out) const;

    /// How often the checks had something to bite on.
    struct Evidence {
        std::uint64_t states = 0;
        std::uint64_t markers_found = 0;
        std::uint64_t calls_owed = 0;
        std::uint64_t references_resolved = 0;
        std::uint64_t crowded_ticks = 0;
    };
    const Evidence& evidence() const { return evidence_; }

private:
    static constexpr std::size_t never = std::numeric_limits<std::size_t>::max();

    /// One client's dealings with one actor.
    struct Track {
        std::size_t reached = 0;        ///< The earliest version that it can still be shown.
        std::size_t due_since = never;  ///< The version from which it has had to see the actor, without a break.
        std::size_t next_call = 0;      ///< Among the actor's reliable calls.
        bool was_ever_in_sight = false;
        bool was_ever_shown = false;
        bool is_known_open = false;  ///< The server must know that it sees the actor, and so owes it calls.
    };
    struct Dealings {
        const Timeline* timeline = nullptr;
        std::array<Track, max_clients> tracks{};
        std::vector<std::uint32_t> reliable_calls{};
    };
    struct Call : CallFacts {
        bool is_from_server = false;
        Tick tick = 0;
        std::size_t versions_before = 0;
        std::size_t position = 0;  ///< Among the reliable calls of its actor, or of its client.
        Clients in_sight = 0;      ///< Who had to see its object when it was made.
        Clients owed = 0;          ///< Who must run it even if they lose sight of its actor.
        Clients held = 0;          ///< Who is known to have had its object by then.
        Clients ran = 0;
    };
    /// One object on one client.
    struct Life {
        LifeStep step = LifeStep::created;
        Fields told{};  ///< What its notifications have said so far.
        Fields at_last_notification{};
        std::size_t last_notified = never;
    };
    struct ClientRecord {
        std::unordered_map<Id, Life> lives;
        std::vector<std::uint32_t> markers_sent;
        std::vector<std::uint32_t> reliable_calls;
        std::size_t next_call = 0;
        Pace pace;
        double bytes_ahead = 0;  ///< Of its budget.
        bool got_large_packet = false;
        std::size_t lively_reached = 0;
        unsigned stalled_ticks = 0;
    };

    void blame(int promise, std::size_t client, const std::string& message);
    /// Finds the first version from `from` on that `view` is, and moves the client's track there.
    void follow(std::size_t client, const ActorFacts& view, Moment moment, int promise, std::string_view when,
                std::size_t from = 0);
    void blame_state(std::size_t client, const ActorFacts& view, Moment moment, int promise, std::string_view when,
                     std::size_t from);
    void update_tracks(Dealings& dealings, const Players& players);
    bool is_owed(const Call& call, std::size_t client) const;
    void check_addressee(const Call& call, std::size_t client, const Timeline& timeline);
    void check_owed_calls(std::size_t client);
    void check_told(std::size_t client, const ObjectFacts& object);
    void check_settled_target(std::size_t client, const ObjectFacts& object);
    void check_packets(std::size_t client);
    void check_lively(std::size_t client, std::size_t reached, bool is_current, const ActorFacts& view);

    Tick tick_ = 0;
    History history_;
    std::unordered_map<Id, Dealings> dealings_;
    std::vector<Id> recorded_;  ///< The actors that have been recorded in this tick.
    std::vector<Call> calls_;
    std::array<ClientRecord, max_clients> clients_{};
    std::vector<Violation> violations_;
    Evidence evidence_;
};

}  // namespace sim
