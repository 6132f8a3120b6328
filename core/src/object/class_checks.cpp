#include "object/class_checks.hpp"

#include "world/engine_parts.hpp"

#include <sheaf/core/gameplay/game_state.hpp>
#include <sheaf/core/subsystem/lifetimes.hpp>
#include <sheaf/core/world/game_instance.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace sheaf::detail {
namespace {

thread_local SlotRecorder* active_recorder = nullptr;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

MistakeLog& mistakes_of(const Object& object) {
    return object.engine().parts().mistakes;
}

/// A member's name is unknown unless `describe` lists it, so this says where it is declared.
std::string place_of(const Object& defaults, const PropertySlot& slot, std::span<const SlotRecorder::Slot> slots) {
    const Property* previous = nullptr;
    std::size_t distance = 0;
    for (const SlotRecorder::Slot& each : slots) {
        ++distance;
        if (each.slot == &slot) break;
        if (!each.slot->is_bound()) continue;
        previous = &defaults.type().info().properties[each.slot->index()];
        distance = 0;
    }
    const bool is_inherited =
        previous != nullptr && defaults.type().parent()->info().find_member(previous->name) != nullptr;
    if (previous == nullptr || is_inherited) return fmt::format("that is its replicated member number {}", distance);
    if (distance == 1) return "that is declared after " + previous->name;
    return fmt::format("that is declared {} replicated members after {}", distance, previous->name);
}

/// Whether an instance of `owner` could hold the subsystem.
bool can_hold(const Class& owner, const Class& subsystem) {
    const SubsystemCollection* collection =
        owner.default_object() != nullptr ? owner.default_object()->owned_collection() : nullptr;
    const std::optional<ClassKey>& within = subsystem.info().within;
    return collection != nullptr && !owner.is_abstract() && subsystem.derives_from(collection->family_key()) &&
           (!within || owner.derives_from(*within));
}

void check_is_held(const Class& type) {
    if (type.derives_from<WorldSubsystem>() || type.derives_from<GameInstanceSubsystem>()) return;
    const Class* holder = type.derives_from<EngineSubsystem>() ? &type.engine().class_of<Engine>() : nullptr;
    for (const Class* owner : type.engine().parts().classes.classes()) {
        if (!can_hold(*owner, type)) continue;
        if (owner->replicates()) return;
        holder = owner;
    }
    if (holder == nullptr) {
        return mistakes_of(type).report_at_load(
            type.class_name(),
            fmt::format(
                "it is replicated(), but no Manager of a loaded module holds its family, so it is never created; "
                "derive it from a Manager's family, or add a sheaf::Manager<{}> to the module",
                type.parent() != &type.engine().class_of<GameSubsystem>() ? type.parent()->class_name()
                                                                          : type.class_name()));
    }
    const bool is_the_games = holder->outer() != type.engine().outer();
    mistakes_of(type).report_at_load(
        type.class_name(),
        fmt::format("it is replicated(), but no Manager that replicates can hold it, so it never reaches a client; {}",
                    is_the_games ? "make " + holder->class_name() + " replicated()"
                                 : "derive it from GameInstanceSubsystem or WorldSubsystem, or drop replicated()"));
}

/// Calls `report(subject, problem)` for each rule that needs an owner, or a group, which `home` cannot give.
void check_rules(const Class& type, VisibilityRule own_rule, std::string_view home, bool may_have_group,
                 const auto& report) {
    const auto check = [&](const std::string& subject, VisibilityRule rule) {
        const bool needs_owner = rule.visibility == Visibility::owner_only;
        if (!needs_owner && (rule.visibility != Visibility::group_only || may_have_group)) return;
        const char* lacking = needs_owner ? "owner" : "group";
        report(subject, fmt::format("it is {0}_only, but {1} has no {0}, so no client ever gets it; "
                                    "put it on an actor that has one, such as a PlayerState, or drop {0}_only",
                                    lacking, home));
    };
    check(type.class_name(), own_rule);
    for (const Property& property : type.info().properties) {
        if (property.slot != nullptr) check(type.class_name() + "." + property.name, property.visibility);
    }
}

constexpr std::string_view ownerless_subsystem = "a world or game-instance subsystem";

}  // namespace

PropertySlot::PropertySlot(const char* kind) {
    if (active_recorder != nullptr) active_recorder->slots.push_back({this, kind});
}

SlotRecorder::SlotRecorder() : outer_(std::exchange(active_recorder, this)) {}

SlotRecorder::~SlotRecorder() {
    active_recorder = outer_;
}

std::vector<std::ptrdiff_t> check_members_are_listed(const Object& defaults, std::span<const SlotRecorder::Slot> slots,
                                                     std::span<const std::ptrdiff_t> inherited) {
    const Class& type = defaults.type();
    if (!type.replicates()) return {};
    const void* const whole_object = dynamic_cast<const void*>(&defaults);
    const auto start = reinterpret_cast<std::uintptr_t>(whole_object);
    std::vector<SlotRecorder::Slot> members;
    for (const SlotRecorder::Slot& each : slots) {
        if (reinterpret_cast<std::uintptr_t>(each.slot) - start < type.recipe().size) members.push_back(each);
    }

    std::vector<std::ptrdiff_t> omitted;
    for (const auto& [slot, kind] : members) {
        if (slot->is_bound()) continue;
        omitted.push_back(reinterpret_cast<std::intptr_t>(slot) - reinterpret_cast<std::intptr_t>(&defaults));
        if (std::ranges::count(inherited, omitted.back()) > 0) continue;
        mistakes_of(type).report_at_load(
            type.class_name(),
            fmt::format("describe() omits the {} {}, so it never replicates; "
                        "list it with type.property<&Self::member>(\"member\"), or make it a plain member",
                        kind, place_of(defaults, *slot, members)));
    }
    return omitted;
}

void check_subsystems(const Package& package) {
    for (const Class* type : package.inners<Class>()) {
        if (!type->derives_from<Subsystem>() || !type->replicates() || type->is_abstract()) continue;
        check_is_held(*type);
        if (!type->derives_from<WorldSubsystem>() && !type->derives_from<GameInstanceSubsystem>()) continue;
        check_rules(*type, VisibilityRule(), ownerless_subsystem, false,
                    [&](const std::string& subject, const std::string& problem) {
                        mistakes_of(package).report_at_load(subject, problem);
                    });
    }
}

void check_audience(const Object& object) {
    const VisibilityRule own_rule = NetView(object).visibility();
    if (!object.type().info().has_conditions && own_rule.visibility == Visibility::everyone) return;
    const auto report = [&](const std::string& subject, const std::string& problem) {
        mistakes_of(object).report(subject, problem);
    };
    const Actor* actor = object.is_a<Actor>() ? cast<Actor>(&object) : object.find_outer<Actor>();
    if (actor == nullptr)
        check_rules(object.type(), object.outer()->is_replicated() ? own_rule : VisibilityRule{}, ownerless_subsystem,
                    false, report);
    else if (actor->is_a<GameState>() && actor->owning_connection() == nullptr)
        check_rules(object.type(), own_rule, "the game state", true, report);
}

}  // namespace sheaf::detail
