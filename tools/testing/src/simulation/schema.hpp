#pragma once

#include <sheaf/core/base/value.hpp>
#include <sheaf/core/object/class.hpp>
#include <sheaf/core/world/actor.hpp>

#include <string_view>
#include <vector>

// Questions about a game's classes and objects that several parts of the simulator ask.
namespace sheaf::detail::simulation {

/// Whether Sheaf has added that property or call to a class, as it does for smoothing and for a request's answer.
[[nodiscard]] inline bool is_added_by_sheaf(std::string_view member) {
    return member.find(':') != std::string_view::npos;
}

/// Whether it is the call that carries the class's input.
[[nodiscard]] bool carries_input(const Class& type, const Rpc& rpc);

/// Whether `path`, as in `Shop.buy`, names that member of the class or of one of its bases.
[[nodiscard]] bool names_member(std::string_view path, const Class& type, std::string_view member);

/// The object itself if it is an actor. Null if it is in none.
[[nodiscard]] const Actor* actor_around(const Object& object);

/// All but classes, default objects and what is being destroyed, outers first and else oldest first.
[[nodiscard]] std::vector<Object*> live_objects(const Engine& engine);

/// A property or a field, with null for each reference.
[[nodiscard]] Value value_of_member(const Object& object, const Property& member);

}  // namespace sheaf::detail::simulation
