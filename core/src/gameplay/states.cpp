#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/gameplay/game_state.hpp>
#include <sheaf/core/gameplay/player_state.hpp>
#include <sheaf/core/object/class_builder.hpp>
#include <sheaf/core/world/world.hpp>

#include <algorithm>
#include <utility>

namespace sheaf {

void GameState::sheaf_describe(ClassBuilder<Self>& type) {
    type.replicated();
}

std::vector<PlayerState*> GameState::player_states() const {
    std::vector<PlayerState*> states = world()->actors<PlayerState>();
    std::ranges::sort(states, {}, [](const PlayerState* each) {
        return std::pair(each->player_id.get(), detail::Lifecycle::serial(*each));
    });
    return states;
}

void GameStateComponent::sheaf_describe(ClassBuilder<Self>& type) {
    type.abstract().within<GameState>();
}

void PlayerState::sheaf_describe(ClassBuilder<Self>& type) {
    type.replicated();
    type.property<&Self::player_name>("player_name");
    type.property<&Self::player_id>("player_id");
}

void PlayerStateComponent::sheaf_describe(ClassBuilder<Self>& type) {
    type.abstract().within<PlayerState>();
}

}  // namespace sheaf
