#include <sheaf/core/feature/component_manager.hpp>
#include <sheaf/core/gameplay/modular_actor.hpp>

namespace sheaf {

void ModularActor::life_begins() {
    ComponentManager::add_receiver(*this);
    Actor::life_begins();
    ready_ = true;
}

void ModularActor::life_ends(EndPlayReason reason) {
    ready_ = false;
    Actor::life_ends(reason);
}

}  // namespace sheaf
