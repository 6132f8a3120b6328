#include "values/object_lookup.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/world/world.hpp>

namespace sheaf::detail {

Object* find_by_stable_name(const Object& outer, std::string_view name) {
    if (const auto* level = cast<Level>(&outer)) return level->find_placed(name);
    return find_inner_if(outer, [&](const Object& inner) {
        return !name.empty() && NetView(inner).stable_name() == name && !inner.is_a<Level>() && !inner.is_a<World>();
    });
}

}  // namespace sheaf::detail
