#pragma once

#include "game/tally.hpp"
#include "oracle/oracle.hpp"
#include "run/reading.hpp"

#include <utility>
#include <vector>

namespace sim {

/// Tells the oracle what happens on the server.
class ServerProbe final : public Listener {
public:
    explicit ServerProbe(Oracle& oracle) : oracle_(oracle) {}

    void attach(sheaf::GameInstance& game);
    /// `in_world` are the clients that have entered the present world.
    /// The world is read only if the director has had a turn, or a callback or a player has come or gone.
    void end_tick(Clients in_world, bool was_played);

private:
    void lived(Piece& /*piece*/, LifeStep /*step*/) override { may_have_changed_ = true; }
    void ran(Piece& piece, Rpc rpc, std::uint32_t number) override;
    std::uint32_t next_call() override { return oracle_.next_call(); }
    void called(Piece& piece, Rpc rpc, const sheaf::Connection* addressee) override;
    void about_to_remove(Piece* piece) override;
    void note_new_level();

    Oracle& oracle_;
    Reader reader_;
    sheaf::GameInstance* game_ = nullptr;
    sheaf::Ref<sheaf::World> world_;
    std::pair<Clients, Clients> logged_in_and_in_world_{};
    bool may_have_changed_ = true;
};

/// Tells the oracle what happens on one client.
class ClientProbe final : public Listener {
public:
    ClientProbe(Oracle& oracle, Tally& tally, std::size_t client) : oracle_(oracle), tally_(tally), client_(client) {}

    /// Reads the whole client, unless it has neither received a packet nor run a callback since it was last read.
    void end_tick(const sheaf::GameInstance& game, std::uint64_t received_bytes);
    void settled(const sheaf::GameInstance& game) { oracle_.settled(client_, reader_.world(game)); }

private:
    void lived(Piece& piece, LifeStep step) override;
    void notified(Piece& piece, field::Index field, std::optional<std::uint64_t> previous) override;
    void ran(Piece& piece, Rpc rpc, std::uint32_t number) override;
    std::uint32_t next_call() override { return oracle_.next_call(); }
    void called(Piece& piece, Rpc rpc, const sheaf::Connection* addressee) override;

    /// The oracle, once it has heard of the beginnings that were waiting.
    Oracle& oracle();

    Oracle& oracle_;
    Tally& tally_;
    std::size_t client_;
    Reader reader_;
    std::uint64_t received_bytes_ = 0;
    bool has_heard_callback_ = false;
    /// Placed objects begin play before their level has the GUID that their ids need.
    std::vector<std::pair<Id, ActorFacts>> early_beginnings_;
    sheaf::Ref<sheaf::Object> opening_level_;
};

}  // namespace sim
