#include "game/hud.hpp"

#include "game/scene.hpp"
#include "match/round_subsystem.hpp"
#include "match/score_subsystem.hpp"
#include "match/scoreboard.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace arena::play {
namespace {

using Anchor = Text::Anchor;

constexpr float margin = 16;

void draw_players(Picture& picture, const sheaf::World& world) {
    constexpr std::size_t most_players = 10;
    std::vector<ArenaPlayerState*> players = world.actors<ArenaPlayerState>();
    std::ranges::stable_sort(players, std::greater(), [](const ArenaPlayerState* each) { return *each->score; });
    players.resize(std::min(players.size(), most_players));
    picture.emplace_back(
        Box{Vec2(margin), {160, 16 + line_height * static_cast<float>(players.size())}, colours::panel});
    float y = margin + 8;
    for (const ArenaPlayerState* player : players) {
        picture.emplace_back(Text{{margin + 10, y}, player->player_name, colour_of_team(*player->team)});
        picture.emplace_back(Text{{margin + 150, y}, std::to_string(player->score), colours::text, Anchor::right});
        y += line_height;
    }
}

std::string describe_match(const MatchManager& match) {
    std::string words;
    if (const auto* round = match.subsystem<RoundSubsystem>())
        words = fmt::format("round {} · {} s", *round->number, *round->seconds_left);
    if (const auto* score = match.subsystem<ScoreSubsystem>()) words += fmt::format(" · total {}", *score->total);
    if (const auto* bonus = match.subsystem<BonusSubsystem>()) words += fmt::format(" · ×{}", *bonus->multiplier);
    return words;
}

bool holds_subsystems(const sheaf::Object& object) {
    return object.owned_collection() != nullptr ||
           std::ranges::any_of(object.inners(), [](const sheaf::Object* inner) { return holds_subsystems(*inner); });
}

Row row_of(const sheaf::Object& object, std::size_t depth) {
    std::string label = std::string(2 * depth, ' ') + object.type().class_name();
    if (object.is_a<TeamManager>()) label += " " + object.name();
    const Colour colour = object.is_a<sheaf::Subsystem>() ? colours::green : colours::text;
    const std::string guid = object.net_guid() ? fmt::format("#{}", object.net_guid().value) : "local";
    return {label, guid, object.owned_collection() != nullptr ? colours::gold : colour};
}

void add_graph_rows(std::vector<Row>& rows, const sheaf::Object& object, std::size_t depth) {
    rows.push_back(row_of(object, depth));
    for (const sheaf::Object* inner : object.inners()) {
        const bool is_member = inner->is_a<sheaf::Subsystem>() && inner->is_replicated();
        if (is_member || (inner->is_replicated() && holds_subsystems(*inner))) add_graph_rows(rows, *inner, depth + 1);
    }
}

std::vector<Row> graph_rows(const sheaf::World& world) {
    std::vector<Row> rows;
    add_graph_rows(rows, *world.game_instance(), 0);
    add_graph_rows(rows, world, 0);
    for (const sheaf::Actor* actor : world.actors()) {
        if (holds_subsystems(*actor)) add_graph_rows(rows, *actor, 1);
    }
    return rows;
}

/// Gives the height at which the next may start.
float draw_section(Picture& picture, float y, const std::string& title, const std::vector<Row>& rows) {
    const float left = picture_size.x - overlay_width + margin;
    picture.emplace_back(Text{{left, y}, title, colours::faint});
    picture.emplace_back(Box{{left, y + line_height + 3}, {overlay_width - 2 * margin, 1}, colours::grid});
    y += line_height + 10;
    for (const Row& row : rows) {
        picture.emplace_back(Text{{left, y}, row.label, row.colour});
        picture.emplace_back(Text{{picture_size.x - margin, y}, row.value, row.colour, Anchor::right});
        y += line_height + 2;
    }
    return y + margin;
}

}  // namespace

void draw_scores(Picture& picture, const sheaf::World& world, float width) {
    draw_players(picture, world);
    const float middle = width / 2;
    picture.emplace_back(Box{{middle - 150, margin}, {300, 68}, colours::panel});
    picture.emplace_back(Text{{middle, margin + 6}, ":", colours::faint, Anchor::centre, true});
    const auto* board = world.find_actor<Scoreboard>();
    for (const std::string_view team : team_names) {
        const TeamScoreSubsystem* score = board != nullptr ? board->score_of(team) : nullptr;
        const bool is_left = team == team_names.front();
        picture.emplace_back(Text{{middle + (is_left ? -18.0F : 18.0F), margin + 7},
                                  std::to_string(score != nullptr ? *score->points : 0),
                                  colour_of_team(team),
                                  is_left ? Anchor::right : Anchor::left,
                                  true});
    }
    if (const MatchManager* match = MatchManager::of(world))
        picture.emplace_back(Text{{middle, margin + 44}, describe_match(*match), colours::faint, Anchor::centre});
}

void draw_inventory(Picture& picture, const ArenaPawn& pawn, float width) {
    const std::string words =
        fmt::format("health {} · medkits {} · gems {}", *pawn.health, std::ranges::count(pawn.inventory, "medkit"),
                    std::ranges::count(pawn.inventory, "gem"));
    picture.emplace_back(Text{{width / 2, picture_size.y - 56}, words, colours::text, Anchor::centre});
}

void draw_notice(Picture& picture, const std::string& notice, float width) {
    picture.emplace_back(Text{{width / 2, picture_size.y / 4}, notice, colours::text, Anchor::centre, true});
}

void draw_key_help(Picture& picture, std::string_view keys, float width) {
    picture.emplace_back(Box{{0, picture_size.y - 30}, {width, 30}, colours::panel});
    picture.emplace_back(Text{{width / 2, picture_size.y - 23}, std::string(keys), colours::faint, Anchor::centre});
}

void draw_overlay(Picture& picture, const std::vector<Row>& figures, const sheaf::World& world) {
    picture.emplace_back(Box{{picture_size.x - overlay_width, 0}, {overlay_width, picture_size.y}, colours::panel});
    draw_section(picture, draw_section(picture, margin, "THIS CLIENT", figures), "MANAGER GRAPH", graph_rows(world));
}

}  // namespace arena::play
