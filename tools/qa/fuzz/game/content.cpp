#include "game/content.hpp"

namespace sheaf::fuzz {

const std::string_view hall_toml = R"(format = 1
[[actor]]
name = "mode"
class = "GameMode"
pawn_class = "Pawn"
location = [4, 2.5, -3e2]
[[actor]]
name = "door"
class = "Crate"
owner = "Tür"
rotation = [0, -90, 0]
open = true
count = 0x10
level = -5
serial = 9_000
heat = 40.0
mass = inf
drift = [0.5, -1]
grade = 1
secret = 'a\b'
plan = """two
lines \u00df"""
target = "Tür/gear/tag"
parcel = { label = { text = "tea", place = [1, 2] }, addressee = "mode", tolls = { ford = 2 }, inner = [{}] }
labels = [{ text = "gem", rank = 3 }, ["coin", 7, {}]]
neighbours = { 10 = "Tür", -2 = "" }
porter = "Pawn"
kind = "Rule"
properties.shelf = [255, 1.5]
gear.tag.number = 4  # of a default subobject's own
[[actor]]
name = "Tür"
class = "Crate"
[actor.gear]
turns = 12
[[actor]]
name = "judge"
class = "Umpire"
)";

const std::string_view gears_toml = R"(format = 1
module = "depot"
[[action]]
class = "AddComponent"
actor = "Crate"
component = "Referee"
[[action]]
class = "AddComponent"
actor = "Pawn"
component = "Lamp"
server = false
)";

const std::string_view customs_toml = R"(format = 1
depends_on = ["gears"]
[[action]]
class = "AddSubsystem"
manager = "Referee"
subsystem = "Customs"
client = true
[[action]]
class = "Stamp"
fails = false
parcel = { label = ["tea", 1, [1, 2]], grade = 1, tolls = { ford = 2 }, inner = [{}] }
)";

const support::TempFolder& content_folder() {
    static const struct Content : support::TempFolder {
        Content() {
            write("levels/hall.toml", hall_toml);
            write("features/gears.toml", gears_toml);
            write("features/customs.toml", customs_toml);
        }
    } content;
    return content;
}

const std::vector<LevelDescription>& made_levels() {
    const auto hide = [](Actor& vault) { vault.set_relevance(Relevance::owner_only()); };
    static const std::vector<LevelDescription> levels{
        {.name = "yard", .actors = {{"door", "Crate"}, {"ada", "Crate"}, {"bob", "Crate"}, {"vault", "Crate", hide}}}};
    return levels;
}

void discard_log(LogLevel /*level*/, std::string_view /*line*/) {}

}  // namespace sheaf::fuzz
