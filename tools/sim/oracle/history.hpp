#pragma once

#include "oracle/facts.hpp"

#include <map>
#include <span>
#include <vector>

namespace sim {

/// Who has an actor. The two differ at the edge of a radius, where either is right.
struct Sight {
    Clients must = 0;
    Clients may = 0;

    bool operator==(const Sight&) const = default;
};

/// What an actor was from one tick until its next version.
struct Version {
    enum class Kind : std::uint8_t {
        filed,        ///< A placed actor as the level gives it to everybody.
        tick_end,     ///< At the end of a tick.
        last_values,  ///< Within a tick, as it or something inside it was about to go.
    };

    Kind kind = Kind::tick_end;
    Tick tick = 0;
    std::vector<ObjectFacts> objects;
    Audience audience{};
    Sight sight{};
    /// Who may be sent it: those who may see it, and those whom it has just left with calls on their way.
    Clients allowed = 0;
    /// Default subobjects that are gone. A client from which one is hidden is not told even that.
    std::vector<ObjectFacts> removed{};

    const ObjectFacts* find(Id object) const;
};

struct Timeline {
    std::vector<Version> versions;
    Sight sight{};  ///< At the end of the last tick.
    Tick last_seen = 0;
    /// Who has been sent a call since it came into their view.
    Clients called = 0;
    bool is_lively = false;
    bool has_ended = false;

    bool is_placed() const { return versions.front().objects.front().is_stable; }
};

/// Every state that the server's actors have had, and who was entitled to each.
class History {
public:
    void record_filed(Tick tick, const ActorFacts& actor);
    /// `world` is all the actors, since one's relevance may hang on another's.
    void record_last_values(Tick tick, Id actor, std::span<const ActorFacts> world, const Players& players);
    /// Gives an actor whose id has been used before, or 0.
    Id record_tick(Tick tick, std::span<const ActorFacts> world, const Players& players);

    /// Its versions are empty until it has been recorded.
    Timeline& timeline(Id actor) { return timelines_[actor]; }
    const Timeline* find(Id actor) const;
    const std::map<Id, Timeline>& timelines() const { return timelines_; }

    /// As they were at the end of the last tick.
    const Players& players() const { return last_players_; }
    /// Who has at any time been entitled to the marker with this number.
    Clients entitled_to(std::uint32_t marker) const { return marker < entitled_.size() ? entitled_[marker] : 0; }
    /// The server's present object with this id and its actor's version, or nulls.
    std::pair<const ObjectFacts*, const Version*> find_living(Id object) const;

private:
    Sight sight_of(const ActorFacts& actor, std::span<const ActorFacts> world, const Players& players) const;
    void append(Timeline& timeline, Version::Kind kind, Tick tick, const ActorFacts& actor, Sight sight);

    std::map<Id, Timeline> timelines_;
    std::vector<Timeline*> living_;
    std::vector<Clients> entitled_;
    Players last_players_;
    bool is_within_tick_ = false;
};

/// The audiences that a version may have been sent to. Owners and groups can be lost as several actors end together.
std::span<const Audience> audiences_of(const Version& version, std::array<Audience, 4>& storage);

}  // namespace sim
