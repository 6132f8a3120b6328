#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/host/manager_tree.hpp>

#include <fmt/format.h>

namespace sheaf::detail {
namespace {

std::string_view tree_kind(const Object& object) {
    if (object.is_a<Actor>()) return "actor ";
    if (object.is_a<Component>()) return "component ";
    if (object.is_a<Subsystem>()) return "subsystem ";
    return object.type().outer() == object.engine().outer() ? "" : "object ";
}

std::string tree_label(const Object& object) {
    std::string label = fmt::format("{}{}", tree_kind(object), object.type().class_name());
    if (const auto* player = cast<LocalPlayer>(&object)) {
        label += fmt::format(" \"{}\"", player->player_name());
    } else if (object.is_a<Level>()) {
        label += fmt::format(" \"{}\"", object.path());
    } else if (NetView(object).has_stable_name() && !tree_kind(object).empty()) {
        label += fmt::format(" \"{}\"", object.name());
    }
    if (object.net_guid()) label += fmt::format(" #{}", object.net_guid().value);
    if (!object.is_replicated() && !tree_kind(object).empty()) label += " (local)";
    return printable(label);
}

void add_tree_line(std::string& tree, std::size_t depth, std::string_view text) {
    tree.append(2 * depth, ' ').append(text).push_back('\n');
}

void add_tree_branch(std::string& tree, std::size_t depth, const Object& object) {
    add_tree_line(tree, depth, tree_label(object));

    const SubsystemCollection* collection = object.owned_collection();
    const std::vector<Subsystem*> members = collection != nullptr ? collection->all() : std::vector<Subsystem*>{};
    // An empty collection is shown for a Manager, but not for the engine's own objects.
    if (collection != nullptr && !(members.empty() && tree_kind(object).empty())) {
        add_tree_line(tree, depth + 1, "collection of " + collection->family().class_name());
        for (const Subsystem* member : members) add_tree_branch(tree, depth + 2, *member);
    }
    for (const Object* inner : object.inners()) {
        const auto* subsystem = cast<Subsystem>(inner);
        const bool is_listed = subsystem != nullptr && subsystem->is_initialised();
        if (!is_listed && !inner->is_a<Connection>()) add_tree_branch(tree, depth + 1, *inner);
    }
    if (const auto* world = cast<World>(&object)) {
        for (const Level* level : world->levels()) add_tree_branch(tree, depth + 1, *level);
    }
}

}  // namespace

std::string manager_tree(const Engine& engine) {
    std::string tree;
    add_tree_branch(tree, 0, engine);
    return tree;
}

}  // namespace sheaf::detail
