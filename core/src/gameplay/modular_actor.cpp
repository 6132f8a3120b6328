#include <sheaf/core/feature/component_manager.hpp>
#include <sheaf/core/gameplay/modular_actor.hpp>

namespace sheaf {

void ModularActor::sheaf_life_begins() {
    ComponentManager::add_receiver(*this);
    Actor::sheaf_life_begins();
    sheaf_has_begun_ = true;
}

void ModularActor::sheaf_life_ends(EndPlayReason reason) {
    sheaf_has_begun_ = false;
    Actor::sheaf_life_ends(reason);
}

}  // namespace sheaf
