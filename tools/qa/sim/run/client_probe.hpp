#pragma once

#include "game/tally.hpp"
#include "oracle/oracle.hpp"
#include "run/reading.hpp"

#include <sheaf/client/client.hpp>

#include <deque>
#include <utility>
#include <vector>

namespace sim {

/// Tells the oracle what happens on one client.
class ClientProbe final : public Listener {
public:
    ClientProbe(Oracle& oracle, Tally& tally, std::size_t index) : oracle_(oracle), tally_(tally), index_(index) {}

    /// Ticks the client. Then reads it whole, unless it has neither received a packet nor run a callback.
    void tick(sheaf::Client& client);
    void settled(const sheaf::GameInstance& game);
    bool is_ticking() const { return ticking_ != nullptr; }

    /// From then on, every call must be refused.
    bool has_left = false;
    /// Set before the client's first tick.
    const sheaf::Client* observed = nullptr;

private:
    void heard(Piece& piece, Callback callback) override;
    sheaf::CallResult call(Piece& piece, Rpc rpc, Parcel parcel, sheaf::Connection* addressee) override;
    void complain(const std::string& complaint) override { oracle_.report(0, player_name(index_) + " " + complaint); }

    void request(Piece& piece, const Parcel& parcel) override;
    void stand_in_ended(bool was_adopted) override {
        tally_.add(was_adopted ? Event::adoptions : Event::stand_ins_removed);
    }

    void answered(std::uint32_t number, const sheaf::Result<std::uint32_t>& result);
    void tell_early_callbacks();
    void copy_references(const Cargo& cargo);

    Oracle& oracle_;
    Tally& tally_;
    std::size_t index_;
    Reader reader_;
    /// Set while it ticks.
    const sheaf::Client* ticking_ = nullptr;
    std::uint64_t received_bytes_ = 0;
    bool has_heard_callback_ = false;
    /// Placed objects may begin play before their level has the GUID that their ids need.
    std::vector<std::pair<Callback, ActorFacts>> early_callbacks_;
    sheaf::Ref<sheaf::Object> opening_level_;
    /// References that the game has copied, each with the server's world at the time.
    std::deque<std::pair<sheaf::Ref<sheaf::Object>, unsigned>> copies_;
};

}  // namespace sim
