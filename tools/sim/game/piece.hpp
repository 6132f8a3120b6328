#pragma once

#include "oracle/facts.hpp"

#include <sheaf/sheaf.hpp>

#include <optional>
#include <string>

namespace sim {

class Piece;
class Witness;

/// The RPCs that every piece with cargo has. Each takes its number and some padding.
enum class Rpc : std::uint8_t { announce, flash, confide, order, petition, murmur };

constexpr bool is_reliable(Rpc rpc) {
    return rpc != Rpc::flash && rpc != Rpc::murmur;
}

/// Hears what the game does on one side, as it happens.
class Listener {
public:
    Listener() = default;
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    virtual ~Listener() = default;

    virtual void lived(Piece& /*piece*/, LifeStep /*step*/) {}
    virtual void notified(Piece& /*piece*/, field::Index /*field*/, std::optional<std::uint64_t> /*previous*/) {}
    virtual void ran(Piece& /*piece*/, Rpc /*rpc*/, std::uint32_t /*number*/) {}

    /// The number for the next call, which `called` uses up.
    virtual std::uint32_t next_call() = 0;
    /// The call was queued. `addressee` is null for a multicast, and on a client.
    virtual void called(Piece& piece, Rpc rpc, const sheaf::Connection* addressee) = 0;
    /// Something inside this piece's actor is about to go, or with null, anything in the world.
    virtual void about_to_remove(Piece* /*piece*/) {}
};

/// One side's link from its pieces to whoever listens.
class Witness : public sheaf::EngineSubsystem {
    SHEAF_CLASS(Witness, sheaf::EngineSubsystem);

public:
    Listener* listener = nullptr;

    std::uint64_t fresh_marker();
    std::string fresh_text_marker();
    std::uint32_t fresh_serial() { return ++serials_; }

private:
    std::uint32_t markers_ = 0;
    std::uint32_t serials_ = 0;
};

/// A piece's properties, whatever its class. Those that it lacks are null.
struct Cargo {
    sheaf::Replicated<std::uint32_t>* serial = nullptr;
    sheaf::Replicated<int>* open = nullptr;
    sheaf::Replicated<float>* gauge = nullptr;
    sheaf::Replicated<std::uint64_t>* secret = nullptr;

    // All of these, or none.
    sheaf::Replicated<std::string>* badge = nullptr;
    sheaf::Replicated<std::string>* gossip = nullptr;
    sheaf::Replicated<sheaf::Ref<sheaf::Object>>* target = nullptr;
    sheaf::ReplicatedArray<std::string>* list = nullptr;
    sheaf::ReplicatedMap<int, std::string>* plans = nullptr;
    sheaf::Replicated<std::string>* bulk = nullptr;
};

/// What every replicated object of the game is, besides an `Object`.
class Piece {
public:
    Piece(const Piece&) = delete;
    Piece& operator=(const Piece&) = delete;

    /// Null if `object` is null or no piece.
    static Piece* of(sheaf::Object* object) { return dynamic_cast<Piece*>(object); }

    sheaf::Object& object() const { return object_; }
    /// Null for an actor, and for a world or game-instance subsystem.
    Piece* outer_piece();
    Piece& root();
    /// That of a placed object lacks its level until the level has a GUID.
    Id id();
    bool is_stable();
    /// What a client must be to see it.
    Conditions conditions();

    virtual sheaf::CallResult send(Rpc /*rpc*/, std::uint32_t /*number*/, const std::string& /*padding*/,
                                   sheaf::Connection* /*addressee*/) {
        return sheaf::CallResult::refused;
    }

    /// The digest of `bulk`, which takes far longer to work out than to find unchanged.
    std::uint64_t bulk_digest();

    Cargo cargo;
    // What the server last asked for, which Sheaf does not give back.
    Conditions own_conditions = 0;
    sheaf::Ref<sheaf::Actor> leader;
    Clients invited = 0;

protected:
    explicit Piece(sheaf::Object& object) : object_(object) {}
    ~Piece() = default;

    void live(LifeStep step);
    void notify(field::Index field, std::optional<std::uint64_t> previous = {});
    void run(Rpc rpc, std::uint32_t number);

private:
    void learn_place();
    Listener* listener();

    sheaf::Object& object_;
    sheaf::Ref<Witness> witness_;
    Piece* outer_piece_ = nullptr;
    Id id_ = 0;
    std::string digested_bulk_;
    std::uint64_t bulk_digest_ = 0;
    bool is_stable_ = false;
    bool knows_place_ = false;
};

/// Which client a connection or a player's name belongs to; nothing for the local player.
std::optional<std::size_t> client_of(const sheaf::Connection* connection);
std::string player_name(std::size_t client);

/// 0 for the empty text. A marker is its own digest.
std::uint64_t digest_of(const std::string& text);
/// What one entry adds to its map's digest.
std::uint64_t digest_of(int key, const std::string& value);

}  // namespace sim
