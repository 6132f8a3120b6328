#include "simulation/schema.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/value_tree.hpp>
#include <sheaf/core/world/engine.hpp>

#include <iterator>

namespace sheaf::detail::simulation {
namespace {

void add_live_inners(const Object& outer, std::vector<Object*>& objects) {
    for_each_inner(outer, [&](Object& inner) {
        if (inner.is_a<Class>() || NetView(inner).is_class_default() || inner.is_destroying()) return;
        objects.push_back(&inner);
        add_live_inners(inner, objects);
    });
}

}  // namespace

bool carries_input(const Class& type, const Rpc& rpc) {
    const ClassInfo& info = type.info();
    // The call that passes an input on to rivals is listed right after it.
    return info.input && &rpc != &info.rpcs.back() && *std::next(&rpc)->method == *info.input->guess_method;
}

bool names_member(std::string_view path, const Class& type, std::string_view member) {
    const std::size_t dot = path.find('.');
    if (dot == std::string_view::npos || path.substr(dot + 1) != member) return false;
    const Class* base = type.engine().find_class(path.substr(0, dot));
    return base != nullptr && type.derives_from(*base);
}

const Actor* actor_around(const Object& object) {
    const auto* actor = cast<Actor>(&object);
    return actor != nullptr ? actor : object.find_outer<Actor>();
}

std::vector<Object*> live_objects(const Engine& engine) {
    std::vector<Object*> objects;
    for (const Package* package : engine.packages()) add_live_inners(*package, objects);
    return objects;
}

Value value_of_member(const Object& object, const Property& member) {
    return to_value(member, object, [](const AnchorPtr& /*target*/) { return Value(); });
}

}  // namespace sheaf::detail::simulation
