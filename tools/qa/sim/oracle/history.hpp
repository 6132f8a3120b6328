#pragma once

#include "oracle/pending_calls.hpp"

#include <iosfwd>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

namespace sim {

/// The clients that must hold an actor, and those that may. They differ where either answer is right, as at the edge of
/// a radius.
struct Sight {
    Clients must = 0;
    Clients may = 0;

    Sight among(Clients clients) const { return {must & clients, may & clients}; }
    bool operator==(const Sight&) const = default;
};

/// An actor's state from one tick until its next version, or at one moment within a tick.
struct Version {
    enum class Kind : std::uint8_t {
        placed,    ///< A placed actor in its initial state from the level.
        tick_end,  ///< At the end of a tick. For a kicked player, the tick ends as it is logged out.
        last,      ///< As it was freed, with what it held when it was destroyed.
        moment,    ///< Within a tick. No client may show the actor so, but for a subobject that it does not list.
        removal,   ///< The same, for one subobject alone as it was freed.
    };

    Kind kind = Kind::tick_end;
    Tick tick = 0;
    std::vector<ObjectFacts> objects;
    Audience audience{};
    Sight sight{};
    /// The clients that may be sent this version: those that may see it, and those that have just lost sight of it but
    /// still have calls pending.
    Clients allowed = 0;
    Clients logged_in = 0;
    bool is_ending = false;
    Id level = 0;
    Clients admitted = all_clients;
    /// Default subobjects that have been removed. A client from which one is hidden is not told of its removal.
    std::vector<ObjectFacts> removed{};
    /// For an actor that has survived a travel: the clients that have yet to enter its world.
    Clients carried_for = 0;

    const ObjectFacts* find(Id object) const;
};

struct Timeline {
    std::vector<Version> versions;
    std::vector<Version> moments;
    std::vector<ObjectFacts> removed_defaults;
    Sight sight{};  ///< At the end of the last tick.
    /// The clients that saw it throughout its end of play (`must`), and at some point of it (`may`).
    Sight sight_while_ending{all_clients, 0};
    /// For each client that it has left: the subobjects that had calls pending in that tick, and their outers.
    std::map<std::size_t, std::vector<Id>> called_as_it_left;
    bool has_ended = false;
    bool is_successor = false;
    /// The last tick in which it survived a travel, or 0.
    Tick survived_at = 0;

    bool is_placed() const { return versions.front().objects.front().is_stable; }
    /// The versions made in `tick`, or else the one in effect then, followed by all later ones.
    std::span<const Version> versions_since(Tick tick) const;
};

/// One subobject's life on the server.
struct Subobject {
    Id actor = 0;
    Conditions conditions = 0;  ///< The latest.
    bool was_conditional = false;
    /// The sequence numbers of its first callback, its begin and its end among those of all subobjects, or 0.
    std::uint32_t first_heard = 0;
    std::uint32_t began = 0;
    std::uint32_t ended = 0;
    /// Every actor that it has been in. Empty unless it, or an outer, has moved.
    std::vector<Id> homes{};
    /// The clients that need not hold it now, and for each client the last tick of which that is known.
    Clients out_of_sight = 0;
    std::array<Tick, max_clients> out_of_sight_at{};

    bool has_moved() const { return !homes.empty(); }
    bool was_out_of_sight_since(Tick tick, std::size_t client) const {
        return has(out_of_sight, client) || out_of_sight_at.at(client) >= tick;
    }
};

/// Where a marker was, and who has at any time been entitled to it.
struct MarkerPlace {
    Id actor = 0;
    Id object = 0;
    field::Index field = field::badge;
    Clients entitled = 0;
};

/// Every state that the server's actors have had, and who was entitled to each.
class History {
public:
    explicit History(const PendingCalls& pending_calls) : pending_calls_(pending_calls) {}

    void record_placed(Tick tick, const ActorFacts& actor);
    /// `world` is all the actors, since one's relevance may depend on another's. Returns an actor whose id has been
    /// used before, or 0. At a goodbye even an unchanged actor gets a version, since it may change later in that tick.
    Id record_tick(Tick tick, std::span<const ActorFacts> world, const Players& players, bool is_goodbye = false);
    /// Returns its index among the actor's moments.
    std::size_t record_moment(Tick tick, const Scene& scene);
    /// The scene's actor lists only the subobject that is being freed.
    void record_removal(Tick tick, const Scene& scene);
    /// Something in the scene's actor, which is destroyed, ends play.
    void record_ending(const Scene& scene);
    void record_last(Tick tick, const Scene& scene);
    /// For each of a subobject's callbacks.
    void record_subobject_step(Hook step, Id actor, Id object);
    void record_travel() { steps_at_travel_ = steps_; }
    void record_survival(Tick tick, Id actor) { timelines_[actor].survived_at = tick; }
    /// Sets the clients of which the server is known to have heard that they have loaded an added level.
    void record_loaders(Id level, Clients clients) { loaders_[level] = clients; }
    [[nodiscard]] Clients loaders_of(Id level) const;
    void record_former_id(Id object, Id former) { former_ids_[object] = former; }
    /// Sets the clients that have yet to enter the present world, for the versions from now on.
    void record_loading(Clients clients) { loading_ = clients; }
    void record_move(Id object, Id from, Id to);
    /// These clients need not hold the subobject in that tick.
    void record_out_of_sight(Tick tick, Id object, Clients clients);

    /// Who sees the scene's actor at that moment.
    Sight sight_of(const Scene& scene) const { return sight_of(scene.actor(), scene.actors, scene.players); }

    /// Null until it has a version.
    const Timeline* find(Id actor) const;
    std::size_t version_count(Id actor) const;
    const std::map<Id, Timeline>& timelines() const { return timelines_; }
    const Subobject* find_subobject(Id object) const;
    /// Whether it is a subobject of an earlier world that has moved. A client that lacks it cannot tell that it lives.
    bool has_outlived_world(Id object) const;
    /// Whether a travel has carried the actor along in `tick` or later.
    [[nodiscard]] bool has_survived_since(Tick tick, Id actor) const;
    /// The id that the object had while its actor was a placed one, or 0.
    [[nodiscard]] Id former_id_of(Id object) const;
    /// The actor that the object is, or was last in.
    Id actor_of(Id object) const;
    /// The server's present object with this id and its actor's version, or nulls.
    std::pair<const ObjectFacts*, const Version*> find_living(Id object) const;
    MarkerPlace place_of(std::uint32_t marker) const {
        return marker < markers_.size() ? markers_[marker] : MarkerPlace{};
    }

    /// Where it was before a restore, or the move of a placed actor, gave its object a new id.
    std::span<const MarkerPlace> former_places_of(std::uint32_t marker) const;
    /// The conditions for seeing `object` in `version`, or its latest conditions if it is not in that version.
    Conditions conditions_of(Id object, const Version& version) const;
    /// Whether `object` has lived from the end of `tick` until now, and at every moment at which the client was logged
    /// in it had to see it and met `conditions`.
    bool was_seen_since(Tick tick, Id object, std::size_t client, Conditions conditions) const;

    /// A line for each version.
    void write(std::ostream& out) const;

private:
    Sight sight_of(const ActorFacts& actor, std::span<const ActorFacts> world, const Players& players) const;
    /// The parts of a rule, without the owner.
    Sight sight_within(double radius, const ActorFacts& actor, const Players& players) const;
    Sight sight_of_leader(const ActorFacts& actor, std::span<const ActorFacts> world, const Players& players) const;
    Sight sight_by_terms(const ActorFacts& actor, std::span<const ActorFacts> world, const Players& players) const;
    Clients allowed_to_have(Tick tick, Id actor, const Timeline& timeline, Sight sight) const;
    void append(Timeline& timeline, Version next, const ActorFacts& actor);
    void note_subobjects(const Version& version, Id actor);
    void note_calls_as_it_leaves(Timeline& timeline, Id actor, Clients clients) const;
    void entitle(const Version& version, Id actor, const HeldMarker& marker, Clients clients);

    const PendingCalls& pending_calls_;
    std::map<Id, Timeline> timelines_;
    std::unordered_map<Id, Subobject> subobjects_;
    std::map<Id, Clients> loaders_;
    std::map<Id, Id> former_ids_;
    std::vector<MarkerPlace> markers_;
    std::unordered_map<std::uint32_t, std::vector<MarkerPlace>> former_places_;
    Players last_players_;
    Clients loading_ = 0;
    std::uint32_t steps_ = 0;
    std::uint32_t steps_at_travel_ = 0;
};

/// Such as `0,2`, `all` or `none`.
std::string listed(Clients clients);

}  // namespace sim
