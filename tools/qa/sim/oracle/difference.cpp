#include "oracle/difference.hpp"

#include <algorithm>

namespace sim {
namespace {

using Kind = Difference::Kind;

struct Comparison {
    const ActorFacts& view;
    const Version& version;
    const History& history;
    std::size_t client;
    Allowance allowance;

    bool is_shown(Conditions conditions) const { return has(version.audience.meeting(conditions), client); }
    bool is_called(Id object) const { return std::ranges::count(allowance.called, object) > 0; }
    bool is_dead(Id target) const { return history.find_living(target).first == nullptr; }

    /// The holder may be older than the client's knowledge of its target.
    bool is_right_target(Id held, Id expected) const {
        // An actor that dies in the same tick as its target is not told of that.
        if (expected == gone_target) return held == 0 || (version.kind == Version::Kind::last && is_dead(held));
        // Nor is it told that its target has got a new GUID.
        const Id former = version.kind == Version::Kind::last ? history.former_id_of(expected) : 0;
        if (former != 0 && (held == former || held == 0)) return true;
        return expected != 0 &&
               (held == pending_target || (held == 0 && (is_dead(expected) || history.has_outlived_world(expected))));
    }

    Difference of_object(const ObjectFacts& held, const ObjectFacts& real) const {
        Difference nearest;
        if (held.outer != real.outer) nearest = {Kind::outer, held.id, 0, held.outer, real.outer};
        for (std::size_t index = 0; index < field::count; ++index) {
            const std::uint64_t value = held.fields[index];
            if ((value | real.fields[index]) == 0) continue;
            const std::uint64_t expected =
                is_shown(real.conditions | field::conditions(index)) ? real.fields[index] : 0;
            if (value == expected) continue;
            if (!field::is_reference(index)) return {Kind::value, held.id, index, value, expected};
            if (!nearest && !is_right_target(value, expected))
                nearest = {Kind::target, held.id, index, value, expected};
        }
        return nearest;
    }

    bool is_expected(const ObjectFacts& real) const {
        return real.is_stable || (!allowance.is_out_of_view && is_shown(real.conditions));
    }

    /// Whether it, or an outer, has been in another actor too.
    bool may_be_elsewhere(const ObjectFacts& object) const {
        const Subobject* real = history.find_subobject(object.id);
        const ObjectFacts* outer = version.find(object.outer);
        return (real != nullptr && real->homes.size() > 1) || (outer != nullptr && may_be_elsewhere(*outer));
    }

    bool is_surplus(const ObjectFacts& held) const {
        if (const ObjectFacts* real = version.find(held.id)) return !is_expected(*real);
        const auto gone = std::ranges::find(version.removed, held.id, &ObjectFacts::id);
        return gone == version.removed.end() || is_shown(history.conditions_of(held.id, version)) ||
               (held.fields != Fields{} && !is_called(held.id));
    }

    bool is_in_right_level() const {
        if (view.level == version.level) return true;
        // A client takes a survivor into the next main level by itself.
        if (view.level == 0 && history.has_survived_since(version.tick, view.id())) return true;
        // A survivor's update may come before its client has loaded the world that it names.
        if (has(version.carried_for, client) && !allowance.has_settled) return true;
        // An actor that is closing stays where the client has it.
        return version.kind == Version::Kind::last || !has(version.sight.must, client);
    }

    Difference of_actor() const {
        Difference nearest;
        std::size_t found = 0;
        for (const ObjectFacts& real : version.objects) {
            if (!is_expected(real)) continue;
            const ObjectFacts* held = view.find(real.id);
            if (held == nullptr && allowance.is_closing && may_be_elsewhere(real)) continue;
            if (held == nullptr) return {Kind::lacks, real.id};
            ++found;
            if (!is_shown(real.conditions) && is_called(real.id)) continue;
            const Difference difference = of_object(*held, real);
            if (difference.kind == Kind::value) return difference;
            if (!nearest) nearest = difference;
        }
        for (std::size_t index = 0; found < view.objects.size() && index < view.objects.size(); ++index) {
            const ObjectFacts& held = view.objects[index];
            if (is_surplus(held) || view.find(held.id) != &held) return {Kind::surplus, held.id};
        }
        if (view.is_owned != (!allowance.is_disowned && has(version.audience.owner, client)))
            return {Kind::ownership, view.id()};
        if (!is_in_right_level()) return {Kind::level, view.id(), 0, view.level, version.level};
        return nearest;
    }
};

}  // namespace

Difference compare(const ActorFacts& view, const Version& version, std::size_t client, const History& history,
                   const Allowance& allowance) {
    const Difference difference = Comparison{view, version, history, client, allowance}.of_actor();
    return difference || has(version.allowed, client) ? difference : Difference{Kind::hidden, view.id()};
}

bool is_unlisted_copy(const ObjectFacts& held, const Version& version, std::size_t client) {
    const ObjectFacts* real = version.find(held.id);
    if (real == nullptr || real->outer != held.outer ||
        !has(version.allowed & version.audience.meeting(real->conditions), client))
        return false;
    for (std::size_t index = 0; index < field::count; ++index) {
        const std::uint64_t value = held.as_read(index);
        // It may have lost a right, or a target, since.
        const bool may_be_blank = field::conditions(index) != 0 || field::is_reference(index);
        const bool is_stale_target = field::is_reference(index) && real->fields[index] == gone_target;
        if (value != real->fields[index] && !(value == 0 && may_be_blank) && !is_stale_target) return false;
    }
    return true;
}

std::string Difference::text() const {
    const std::string name = name_of(object);
    const auto number = [](std::uint64_t value) { return std::to_string(static_cast<std::int64_t>(value)); };
    switch (kind) {
        case Kind::value: return name_of(object, field) + " is " + number(held) + ", not " + number(expected);
        case Kind::lacks: return name + " is missing";
        case Kind::surplus: return "it also lists " + name;
        case Kind::ownership: return name + " is wrong about being owned here";
        case Kind::outer: return name + " is inside " + name_of(held) + ", not " + name_of(expected);
        case Kind::level: return name + " is in " + name_of_level(held) + ", not " + name_of_level(expected);
        case Kind::target: return name_of(object, field) + " is " + name_of(held) + ", not " + name_of(expected);
        case Kind::hidden: return name + " was not relevant to it";
        case Kind::none: break;
    }
    return "nothing differs";
}

}  // namespace sim
