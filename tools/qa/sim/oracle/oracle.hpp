#pragma once

#include "oracle/callback_check.hpp"
#include "oracle/calls_to_server.hpp"
#include "oracle/host_check.hpp"
#include "oracle/level_check.hpp"
#include "oracle/order_check.hpp"
#include "oracle/pace_check.hpp"
#include "oracle/request_check.hpp"
#include "oracle/save_check.hpp"
#include "oracle/secret_check.hpp"

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

namespace sim {

/// Receives what each side of a match does, and passes it to the checks of the eight promises.
///
/// A tick is `begin_tick`, what the server does, `end_server_tick`, and then for each client what it does and
/// `end_client_tick`.
class Oracle {
public:
    Oracle();
    Oracle(const Oracle&) = delete;
    Oracle& operator=(const Oracle&) = delete;
    ~Oracle() = default;

    void begin_tick() { ++verdict_.tick; }
    Tick tick() const { return verdict_.tick; }

    // The server.
    History& history() { return history_; }
    CallsToClients& calls_to_clients() { return calls_to_clients_; }
    CallsToServer& calls_to_server() { return calls_to_server_; }
    RequestCheck& requests() { return requests_; }
    TieCheck& ties() { return ties_; }
    LevelCheck& levels() { return levels_; }
    /// For a match that has started from a save.
    SaveCheck& save_check() { return saves_; }
    /// For a listen server only.
    HostCheck& host_check() { return host_; }
    /// Whether the actor has pending calls, so that its visibility within a tick must be recorded.
    bool needs_moments(Id actor) const {
        return pending_calls_.waiting_clients(actor) != 0 || calls_to_server_.concerns(actor) ||
               requests_.concerns(actor);
    }
    /// The subobject is now in that actor, inside these other subobjects.
    void placed_inside(Id actor, Id object, std::span<const Id> outers) { pending_calls_.moved(actor, object, outers); }
    void world_closed() {
        ++world_;
        history_.record_travel();
        levels_.world_closed();
    }
    /// Counts from 1.
    unsigned world() const { return world_; }
    /// The server says that a player, who may be the host, has entered the present world.
    void entered_world(std::size_t player);
    void check_entered_world(std::size_t player);
    void end_server_tick(std::span<const ActorFacts> world, const Players& players);
    /// The same, for a tick in which neither the game nor the players have changed.
    void end_idle_server_tick(Clients drained);

    // The links.
    void set_pace(std::size_t client, const Pace& pace);
    void packet_sent(std::size_t client, std::span<const std::uint8_t> bytes, bool arrives);
    void link_disturbed(std::size_t client) { pending_calls_.link_disturbed(tick(), client); }

    // A client.
    /// `view` is the actor of the callback's object at that moment, and is empty as the object is freed.
    void heard(std::size_t client, const Callback& callback, const ActorFacts& view);
    void answered(std::size_t client, std::uint32_t number, const Answer& answer, std::span<const ActorFacts> world);
    void end_client_tick(std::size_t client, std::span<const ActorFacts> world);
    /// Writes have stopped, and both sides say that all has arrived.
    void settled(std::size_t client, std::span<const ActorFacts> world);
    /// The client has settled, and a reference that it copied while the server was in `world` is pending.
    void copy_is_pending(std::size_t client, unsigned world, Id guid);
    /// Every side has been destroyed.
    void match_ended();

    void report(int promise, std::string message) { verdict_.report(promise, std::move(message)); }
    const std::vector<Violation>& violations() const { return verdict_.violations(); }
    const Evidence& evidence() const { return verdict_.evidence; }
    /// Every state of every actor, with who saw it, and then every call and request: a line each.
    void write_history(std::ostream& out) const;

private:
    void check_argument(std::size_t client, const Callback& callback);
    void check_held_once(std::size_t client, std::span<const ActorFacts> world);

    Verdict verdict_;
    PendingCalls pending_calls_;
    History history_{pending_calls_};
    StateCheck states_{history_, verdict_};
    CallbackCheck callbacks_{history_, states_, verdict_};
    OrderCheck order_{history_, verdict_};
    CallsToClients calls_to_clients_{history_, pending_calls_, verdict_};
    CallsToServer calls_to_server_{history_, verdict_};
    TieCheck ties_{history_, pending_calls_, states_, verdict_};
    RequestCheck requests_{history_, pending_calls_, ties_, verdict_};
    SecretCheck secrets_{history_, pending_calls_, calls_to_clients_, verdict_};
    HostCheck host_{history_, verdict_};
    LevelCheck levels_{history_, verdict_};
    SaveCheck saves_{verdict_};
    std::vector<PaceCheck> paces_;
    unsigned world_ = 1;
    std::array<unsigned, host + 1> entered_{};
};

}  // namespace sim
