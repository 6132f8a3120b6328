#include "duel.hpp"

SHEAF_MODULE(duel, module) {
    using namespace duel;
    module.add<Crate, Clock, Rule, SharedRule, SecretRule, Referee, Paint, Tally>().default_level("yard");
}
