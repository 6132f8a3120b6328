#include "oracle/facts.hpp"

#include <algorithm>

namespace sim {
namespace {

constexpr Id default_subobject_flag = Id{1} << 62U;
constexpr unsigned placed_shift = 48;

}  // namespace

const ObjectFacts* ActorFacts::find(Id object) const {
    const auto found = std::ranges::find(objects, object, &ObjectFacts::id);
    return found == objects.end() ? nullptr : &*found;
}

std::string name_of(Id object) {
    if (object == 0) return "nothing";
    if (object == pending_target) return "a pending target";
    if (object == gone_target) return "a destroyed target";
    if ((object & default_subobject_flag) != 0)
        return "the default subobject of " + name_of(object ^ default_subobject_flag);
    const Id number = object >> placed_shift;
    if (number == 0) return "#" + std::to_string(object);
    return "placed actor " + std::to_string(number) + " of level " + name_of(object ^ (number << placed_shift));
}

std::string name_of(Id object, std::size_t field) {
    return std::string(field::names.at(field)) + " of " + name_of(object);
}

std::string name_of_level(Id level) {
    return level == 0 ? "the main level" : "level " + name_of(level);
}

Id placed_id(Id level, unsigned number) {
    return level | (Id{number} << placed_shift);
}

Id default_subobject_id(Id actor) {
    return actor | default_subobject_flag;
}

}  // namespace sim
