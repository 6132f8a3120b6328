#include "game/motion_actions.hpp"

#include "game/level_actions.hpp"
#include "game/motion.hpp"

#include <vector>

namespace sim::actions {
namespace {

constexpr std::size_t most_gliders = 4;

void change_prediction(Stage& stage) {
    const sheaf::Connection* player = stage.any_connection();
    sheaf::Actor* actor = stage.dice.one_in(5) ? stage.dice.any_of(stage.world().actors()) : stage.any_actor();
    if (player == nullptr || actor == nullptr || !actor->is_replicated()) return;
    // What is predicted is tied, and may then wait for a large value.
    if (actor->is_a<Pulse>()) return;
    if (stage.dice.one_in(3)) return actor->stop_predicting_for(*player);
    actor->predict_for(*player);
    stage.tally.add(Event::shared_predictions);
}

void attach(Stage& stage, Glider& glider) {
    sheaf::Actor* parent = stage.dice.one_in(4) ? stage.dice.any_of(stage.world().actors<Glider>()) : stage.any_actor();
    // Only an older glider may be a parent, which rules out cycles.
    if (parent == nullptr || parent->is_destroying() ||
        (parent->is_a<Glider>() && parent->net_guid() >= glider.net_guid()))
        return;
    if (stage.dice.one_in(2))
        glider.attach_to(*parent);
    else
        glider.attach_to(*parent, stage.anywhere());
    if (stage.dice.one_in(2)) glider.tie_relevance_to(*parent);
    stage.tally.add(Event::attachments);
}

}  // namespace

void change_motion(Stage& stage) {
    Dice& dice = stage.dice;
    if (stage.mix.game_mode == "Race" && dice.one_in(2)) return change_prediction(stage);
    const std::vector<Glider*> gliders = stage.world().actors<Glider>();
    Glider* glider = dice.any_of(gliders);
    if (glider == nullptr || (gliders.size() < most_gliders && dice.one_in(4))) {
        level_for_spawn(stage).spawn<Glider>().speed = 1;
        return stage.tally.add(Event::extrapolated_actors);
    }
    const std::size_t choice = dice.below(10);
    if (choice < 3)
        glider->speed = dice.among({0.0F, 0.1F, 1.0F, -3.0F});
    else if (choice < 7)
        attach(stage, *glider);
    else if (choice < 8)
        glider->detach_from_parent();
    else if (choice < 9)
        glider->location.teleport(stage.anywhere());
    else
        glider->destroy();
}

}  // namespace sim::actions
