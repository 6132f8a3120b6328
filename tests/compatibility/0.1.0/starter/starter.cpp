#include "starter.hpp"

SHEAF_MODULE(starter, module) {
    module.add<MatchSubsystem, ScoreSubsystem, SurvivalSubsystem, MatchManager>();
    module.default_level("start");
}
