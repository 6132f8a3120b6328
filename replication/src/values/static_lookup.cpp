#include "values/static_lookup.hpp"

#include <sheaf/core/world/world.hpp>

namespace sheaf::detail {

Object* find_by_stable_name(const Object& outer, std::string_view name) {
    if (const auto* level = cast<Level>(&outer)) return level->find_placed(name);
    for (Object* inner = state_of(outer).first_inner; inner != nullptr; inner = state_of(*inner).next) {
        const ObjectState& state = state_of(*inner);
        if (!state.has_stable_name() || state.extras->stable_name != name) continue;
        if (!inner->is_a<Level>() && !inner->is_a<World>()) return inner;
    }
    return nullptr;
}

}  // namespace sheaf::detail
