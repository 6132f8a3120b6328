#pragma once

#include "oracle/verdict.hpp"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace sim {

/// Names an object in every run of a server, which a GUID does not: by its serial, or else by its path.
using Key = std::string;
/// Stands for a target that is not in play. The empty key stands for none.
inline constexpr std::string_view gone_key = "gone";

/// All that a save should keep of one object, read from the live object.
struct KeptObject {
    Key key{};
    Key outer{};
    /// Exact, and by name, with its class among them. Some are left out while they depend on a player, so only those
    /// that both sides have are compared.
    std::map<std::string, std::string> values{};
    std::map<std::string, Key> references{};
    /// Its collection or a feature makes one anew where the save has none.
    bool is_automatic = false;
    bool is_restored = false;
    /// The feature that adds it or an outer. It returns only when that does so again, and so after its siblings.
    std::string feature{};
};

/// An actor, or a world or game-instance subsystem, with all inside it.
struct KeptActor {
    /// What brings it back.
    enum class Return : std::uint8_t {
        with_world,
        /// Its player's login. It then has the owner, the groups and the level that the game gives it.
        with_player,
        /// The game mode's spawn for its player, which takes only the first of a class.
        with_spawn,
        /// Nothing need, since it is a game mode's and has no player.
        unpromised,
    };

    /// Outers first, and in their order.
    std::vector<KeptObject> objects{};
    Return returns = Return::with_world;
    std::optional<std::size_t> player{};
    /// It left with its player before the save, so what it refers to may have changed names since.
    bool is_away = false;

    [[nodiscard]] const Key& key() const { return objects.front().key; }
    [[nodiscard]] const std::string& type() const { return objects.front().values.at("class"); }
};

/// A server's match between two ticks.
struct KeptMatch {
    std::vector<KeptActor> actors{};
    /// The main level first, each with its source and its group.
    std::vector<std::string> levels{};
    std::set<std::string> features{};
    double game_time = 0;
    double world_time = 0;
    Clients players = 0;
    /// Players' actors that a travel or a logout has taken out of play, and that have not returned.
    std::set<Key> waiting{};
};

/// That a match which starts from a save has all that the server held at that save, and nothing that it did not.
class SaveCheck {
public:
    explicit SaveCheck(Verdict& verdict) : verdict_(verdict) {}

    /// Call it before the first tick.
    void check_start(const KeptMatch& saved, const KeptMatch& restored);
    /// Call it at any time before the game has changed anything. It covers the players who have logged in by then.
    void check_objects(const KeptMatch& saved, const KeptMatch& restored);

private:
    void blame(const std::string& fault) { verdict_.report(0, "the restored match " + fault); }
    void check_present(const KeptActor& saved, const KeptMatch& restored);
    void check_new(const KeptActor& actor, const KeptMatch& saved);
    void compare_actors(const KeptActor& saved, const KeptActor& restored);
    void compare_objects(const KeptObject& saved, const KeptObject& restored, const KeptActor& holder);

    Verdict& verdict_;
    // The keys of all objects.
    std::set<Key> live_at_save_;
    std::set<Key> live_now_;
    std::set<Key> of_players_now_;
    std::set<std::string> features_now_;
};

}  // namespace sim
