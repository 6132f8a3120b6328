#pragma once

#include "oracle/facts.hpp"

#include <sheaf/serialize.hpp>
#include <sheaf/sheaf.hpp>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sim {

class Piece;

/// The RPCs that every piece with cargo has. Each takes a `Parcel`.
enum class Rpc : std::uint8_t { announce, flash, confide, order, petition, murmur };

constexpr bool is_reliable(Rpc rpc) {
    return rpc != Rpc::flash && rpc != Rpc::murmur;
}
constexpr bool is_for_server(Rpc rpc) {
    return rpc >= Rpc::order;
}

/// A call's argument.
struct Parcel {
    std::uint32_t number = 0;
    std::uint64_t marker = 0;
    sheaf::Ref<sheaf::Object> about{};
    std::string padding{};

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(number), CEREAL_NVP(marker), CEREAL_NVP(about), CEREAL_NVP(padding));
    }
};

/// A property that is a struct.
struct Crate {
    std::uint64_t label = 0;
    sheaf::Ref<sheaf::Object> target{};
    std::vector<int> weights{};

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(label), CEREAL_NVP(target), CEREAL_NVP(weights));
    }
};

/// Receives the game's callbacks and calls on one side, as they happen.
class Listener {
public:
    Listener() = default;
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    virtual ~Listener() = default;

    /// `callback.object` is not filled in; the listener reads it from `piece`.
    virtual void heard(Piece& piece, Callback callback) = 0;
    /// Numbers the parcel and makes the call. `addressee` is null for a multicast, and on a client.
    virtual sheaf::CallResult call(Piece& piece, Rpc rpc, Parcel parcel, sheaf::Connection* addressee) = 0;
    /// Reports behaviour of Sheaf's that no promise allows.
    virtual void complain(const std::string& complaint) = 0;

    /// On a client: numbers the parcel and makes the request.
    virtual void request(Piece& /*piece*/, const Parcel& /*parcel*/) {}
    /// On a client: an actor that it spawned ahead of the server ends play.
    virtual void stand_in_ended(bool /*was_adopted*/) {}

    // On the server.
    /// A request's validator runs.
    virtual void request_arrived(Piece& /*piece*/, std::uint32_t /*number*/) {}
    /// Its handler is about to return, having changed these actors.
    virtual void request_ran(std::uint32_t /*number*/, std::span<const Id> /*changed*/) {}
    virtual void sent_together(std::span<const Id> /*actors*/) {}
    /// The piece has just moved, with all inside it, from somewhere in that actor.
    virtual void moved(Piece& /*piece*/, Id /*from*/) {}
    /// The placed actor is about to move, which makes it a spawned one.
    virtual void about_to_unplace(Piece& /*actor*/) {}
    virtual void about_to_remove(sheaf::Level& /*level*/) {}
    /// Called just before and just after anything that may change relevance or visibility.
    virtual void note_moment() {}
    /// The game is about to act inside a callback that was not caused by one of its own actions.
    virtual void about_to_react(Hook /*hook*/) {}
    /// Called before the game's own logout callback.
    virtual void logging_out(sheaf::Connection& /*player*/) {}
};

/// Connects one side's pieces to the listener that observes them and the director that acts on them.
class Witness : public sheaf::EngineSubsystem {
    SHEAF_CLASS(Witness, sheaf::EngineSubsystem);
    // Restored objects keep their markers and serials, so the counts must go on from where they were.
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.field<&Self::markers_>("markers").saved();
        type.field<&Self::serials_>("serials").saved();
    }

public:
    Listener* listener = nullptr;
    /// Lets the game act from inside a callback.
    std::function<void(Piece&, Hook)> react;
    /// The same for a game mode's `on_login`, with the player's controller.
    std::function<void(Piece&)> greet;
    /// Lets the game act in a request's handler. It adds the actors that it changes to the list.
    std::function<void(Piece&, std::vector<Id>&)> serve;
    /// On the server: the actors and outermost subsystems that can be called, until they are freed.
    std::vector<Piece*> callable;
    /// How many callbacks the game is reacting to.
    int reactions = 0;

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
    sheaf::Replicated<std::string>* vault = nullptr;
    sheaf::Replicated<Crate>* crate = nullptr;
    sheaf::ReplicatedArray<sheaf::Ref<sheaf::Object>>* allies = nullptr;
    sheaf::Replicated<std::uint64_t>* rumour = nullptr;
    sheaf::Replicated<std::uint64_t>* creed = nullptr;
};

/// Adds with wrap-around, since the game also writes the ends of the type.
inline void add_wrapping(sheaf::Replicated<int>& number, int step = 1) {
    number = static_cast<int>(static_cast<unsigned>(number.get()) + static_cast<unsigned>(step));
}

/// The digest of a large text, which starts with a marker of its own. It is worked out once for each marker.
class CachedDigest {
public:
    std::uint64_t of(const std::string& text);

private:
    std::uint64_t marker_ = 0;
    std::size_t size_ = 0;
    std::uint64_t digest_ = 0;
};

/// The second base class of every replicated object in the game, beside `Object`.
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
    /// For a placed object, the id is incomplete until its level has a GUID.
    Id id();
    bool is_stable();
    bool has_cargo() const { return cargo.badge != nullptr; }
    /// The conditions that a client must meet to see this object.
    Conditions conditions();

    virtual sheaf::CallResult send(Rpc /*rpc*/, const Parcel& /*parcel*/, sheaf::Connection* /*addressee*/) {
        return sheaf::CallResult::refused;
    }

    /// Nothing unless it has cargo.
    virtual std::optional<sheaf::PendingAnswer<std::uint32_t>> ask(const Parcel& /*parcel*/) { return std::nullopt; }
    /// Whether it still has its first GUID, and a `Ref` that was made as it began still finds it.
    bool is_intact();
    /// On the server: its actor has just stopped being a placed one, so it has a new id.
    void note_unplacing();

    /// Tells the listener of a callback, and lets the game react. The server's game calls it for a plain object, which
    /// has no begin and end of its own there.
    void hear(Callback callback);
    /// On the server: this subobject is about to be destroyed, or to end play.
    void note_removal();
    /// On the server: it, or an outer, was destroyed ahead of its actor.
    bool is_removed() { return is_removed_ || (outer_piece() != nullptr && outer_piece_->is_removed()); }
    bool was_itself_removed() const { return is_removed_; }

    Cargo cargo;
    bool is_plain = false;
    bool was_told_of_owner = false;
    CachedDigest bulk_digest;
    CachedDigest vault_digest;
    /// On the server, for an actor: its subobjects that are removed and not yet freed.
    std::vector<Piece*> removed_parts;
    // What the server last set. They are kept here because Sheaf has no getters for them.
    Conditions own_conditions = 0;
    sheaf::Ref<sheaf::Actor> leader;
    Clients invited = 0;
    std::vector<Term> terms;  ///< Of a combined rule, multiplied out by hand.

protected:
    explicit Piece(sheaf::Object& object) : object_(object) {}
    ~Piece() = default;

    void notify(field::Index field, std::optional<std::uint64_t> previous = {}, std::optional<std::uint64_t> gain = {});
    void run(Rpc rpc, const Parcel& parcel);
    /// A request's validator and its handler. Some numbers are refused by the one, and some fail in the other.
    bool admit(const Parcel& parcel);
    sheaf::Result<std::uint32_t> serve(const Parcel& parcel);

private:
    void learn_place();
    void forget_place();

    sheaf::Object& object_;
    sheaf::Ref<Witness> witness_;
    sheaf::Ref<sheaf::Object> first_reference_;
    const sheaf::Object* outer_ = nullptr;  ///< As of the last look, so that only a move costs a cast.
    Piece* outer_piece_ = nullptr;
    Id id_ = 0;
    bool is_stable_ = false;
    bool knows_place_ = false;
    bool is_removed_ = false;
    bool has_restored_notes_ = false;
};

/// A failed handler's error is this, and then the number of its request.
inline constexpr std::string_view sold_out = "sold out for ";

/// Which client a connection belongs to, or `host`.
std::size_t player_of(const sheaf::Connection& connection);
std::string player_name(std::size_t client);

/// A piece's id, `pending_target`, `gone_target` on the server, or 0.
Id id_of(const sheaf::Ref<sheaf::Object>& target, bool is_server);
/// The first eight bytes, or 0 for a shorter text.
std::uint64_t marker_of(const std::string& text);
/// 0 for the empty text. A marker is its own digest.
std::uint64_t digest_of(const std::string& text);
/// What one entry adds to its map's digest.
std::uint64_t digest_of(int key, const std::string& value);
/// Leaves out `target`, which is a field of its own.
std::uint64_t digest_of(const Crate& crate);

}  // namespace sim
