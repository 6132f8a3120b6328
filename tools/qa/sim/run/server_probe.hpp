#pragma once

#include "oracle/oracle.hpp"
#include "run/level_probe.hpp"
#include "run/reading.hpp"

#include <functional>
#include <vector>

namespace sim {

/// Tells the oracle what happens on the server.
class ServerProbe final : public Listener {
public:
    /// `is_game_acting` tells whether one of the game's own actions is running.
    ServerProbe(Oracle& oracle, sheaf::GameInstance& game, std::function<bool()> is_game_acting);
    ~ServerProbe() override { witness_.listener = nullptr; }

    /// The world is read only if the director has had a turn, or a callback or a player has come or gone.
    void end_tick(bool was_played);
    /// Every player must be known to be in the present world.
    void settled();

private:
    void heard(Piece& piece, Callback callback) override;
    sheaf::CallResult call(Piece& piece, Rpc rpc, Parcel parcel, sheaf::Connection* addressee) override;
    void complain(const std::string& complaint) override { oracle_.report(0, "the server " + complaint); }
    void request_arrived(Piece& piece, std::uint32_t number) override;
    void request_ran(std::uint32_t number, std::span<const Id> changed) override {
        oracle_.requests().ran(number, changed);
    }
    void sent_together(std::span<const Id> actors) override { oracle_.ties().sent_together(actors); }
    void moved(Piece& piece, Id from) override;
    void about_to_unplace(Piece& actor) override { levels_.about_to_unplace(actor); }
    void about_to_remove(sheaf::Level& level) override { levels_.about_to_remove(level); }
    void note_moment() override;
    void about_to_react(Hook hook) override;
    void logging_out(sheaf::Connection& player) override;

    void ended(Piece& piece);
    void freed(Piece& piece);
    /// A subsystem that is removed from inside its own init has its uninit only after that. A successor may begin
    /// first, but a collection holds one of a class, so the removal is the older one's place in the order.
    void note_replaced_subsystems(Piece& successor);

    Scene scene_of(Piece& piece, Reader::Extent extent) { return reader_.scene_of(piece, extent, players_of(game_)); }

    Oracle& oracle_;
    sheaf::GameInstance& game_;
    Witness& witness_;
    std::function<bool()> is_game_acting_;
    bool has_host_;
    Reader reader_;
    LevelProbe levels_;
    std::vector<sheaf::ScopedSubscription> subscriptions_;
    Clients logged_in_ = 0;
    /// For how many more ticks the world must be read. What a host's callback does may show a tick later.
    int unread_ticks_ = 2;
};

}  // namespace sim
