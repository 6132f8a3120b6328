#include "module.hpp"

#include "lifetimes/level_stats_subsystem.hpp"
#include "lifetimes/spawn_point_check.hpp"
#include "lifetimes/tournament_subsystem.hpp"
#include "match/arena_mode.hpp"
#include "match/referee_subsystem.hpp"
#include "match/scoreboard.hpp"
#include "match/weather.hpp"
#include "player/bot.hpp"
#include "props/pickup.hpp"
#include "props/projectile.hpp"
#include "shields/shield.hpp"

SHEAF_MODULE(arena, module) {
    using namespace arena;

    module.default_level("courtyard");
    module.add<ArenaMode, ArenaController, ArenaPlayerState, ArenaPawn, Bot>();
    module.add<Door, Pickup, Projectile, SpawnPoint>();
    module.add<MatchManager, MatchSubsystem, ScoreSubsystem, RoundSubsystem, BonusSubsystem, RefereeSubsystem>();
    module.add<Scoreboard, TeamManager, TeamSubsystem, TeamScoreSubsystem>();
    module.add<Weather, WeatherSubsystem, WindSubsystem>();
    module.add<LevelStatsSubsystem, TournamentSubsystem, SpawnPointCheck>();
    module.add<ShieldComponent, ShieldGlow>();
}
