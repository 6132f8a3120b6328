#include "oracle/likeness.hpp"

#include <algorithm>

namespace sim {
namespace {

using Kind = Difference::Kind;

constexpr Id default_subobject_flag = Id{1} << 62U;
constexpr unsigned placed_shift = 48;

struct Comparison {
    const ActorFacts& view;
    const Version& version;
    const History& history;
    std::size_t client;
    Moment moment;
    Audience audience{};
    /// A placed actor out of view keeps only what the level gave it.
    bool is_withdrawn = false;

    bool is_shown(Conditions conditions) const { return has(audience.meeting(conditions), client); }

    /// The holder may be older than the client's knowledge of its target.
    bool is_right_target(Id held, Id expected) const {
        if (held == expected || (held == pending_target && expected != 0)) return true;
        const bool is_passing = version.kind == Version::Kind::last_values;
        return held == 0 && (is_passing || history.find_living(expected).first == nullptr);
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
            if (index != field::target) return {Kind::value, held.id, index, value, expected};
            if (!nearest && !is_right_target(value, expected))
                nearest = {Kind::target, held.id, index, value, expected};
        }
        return nearest;
    }

    Difference of_actor() const {
        Difference nearest;
        std::size_t found = 0;
        for (const ObjectFacts& real : version.objects) {
            if (!real.is_stable && (is_withdrawn || !is_shown(real.conditions))) continue;
            const auto held = std::ranges::find(view.objects, real.id, &ObjectFacts::id);
            if (held == view.objects.end()) return {Kind::lacks, real.id};
            ++found;
            const Difference difference = of_object(*held, real);
            if (difference.kind == Kind::value) return difference;
            if (!nearest) nearest = difference;
        }
        if (moment == Moment::callback) return nearest;
        for (const ObjectFacts& gone : version.removed) {
            const auto held = std::ranges::find(view.objects, gone.id, &ObjectFacts::id);
            if (held != view.objects.end() && !is_shown(gone.conditions) && held->fields == Fields{}) ++found;
        }
        if (found < view.objects.size()) return {Kind::surplus, view.id(), 0, view.objects.size(), found};
        if (!is_withdrawn && view.is_owned != has(audience.owner, client)) return {Kind::ownership, view.id()};
        return nearest;
    }
};

}  // namespace

Difference compare(const ActorFacts& view, const Version& version, std::size_t client, Moment moment,
                   const History& history) {
    Comparison comparison{view, version, history, client, moment};
    Difference nearest{Kind::value};
    std::array<Audience, 4> storage;
    for (const Audience& audience : audiences_of(version, storage)) {
        for (const bool is_withdrawn : {false, true}) {
            if (is_withdrawn && (!view.is_placed() || moment == Moment::settled)) continue;
            comparison.audience = audience;
            comparison.is_withdrawn = is_withdrawn;
            const Difference difference = comparison.of_actor();
            if (!difference) return has(version.allowed, client) ? difference : Difference{Kind::hidden, view.id()};
            if (nearest.object == 0 || (difference.kind >= Kind::outer && difference.kind > nearest.kind))
                nearest = difference;
        }
    }
    return nearest;
}

std::string Difference::text() const {
    const std::string name = name_of(object);
    const auto number = [](std::uint64_t value) { return std::to_string(static_cast<std::int64_t>(value)); };
    switch (kind) {
        case Kind::value:
            return std::string(field::names.at(field)) + " of " + name + " is " + number(held) + ", not " +
                   number(expected);
        case Kind::lacks: return name + " is missing";
        case Kind::surplus: return name + " has " + number(held) + " objects, not " + number(expected);
        case Kind::ownership: return name + " is wrong about being owned here";
        case Kind::outer: return name + " is inside " + name_of(held) + ", not " + name_of(expected);
        case Kind::target: return name + " refers to " + name_of(held) + ", not " + name_of(expected);
        case Kind::hidden: return name + " was not relevant to it";
        case Kind::none: break;
    }
    return "nothing differs";
}

std::string name_of(Id object) {
    if (object == 0) return "nothing";
    if (object == pending_target) return "a pending target";
    if ((object & default_subobject_flag) != 0)
        return "the default subobject of " + name_of(object ^ default_subobject_flag);
    const Id number = object >> placed_shift;
    if (number == 0) return "#" + std::to_string(object);
    return "placed actor " + std::to_string(number) + " of level " + name_of(object ^ (number << placed_shift));
}

Id placed_id(Id level, unsigned number) {
    return level | (Id{number} << placed_shift);
}

Id default_subobject_id(Id actor) {
    return actor | default_subobject_flag;
}

}  // namespace sim
