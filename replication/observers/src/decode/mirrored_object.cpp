#include "decode/mirrored_object.hpp"

#include "journal/value_tape.hpp"
#include "trace/value_description.hpp"

#include <span>
#include <utility>

namespace sheaf::detail {

MirroredObject::MirroredObject(NetGuid guid, std::shared_ptr<const TracedClass> type)
    : guid_(guid),
      type_(std::move(type)),
      lanes_(type_ ? type_->lane_count : 0),
      tapes_(type_ ? type_->tape_count : 0) {}

void MirroredObject::read_fields(FrameIn& in, std::vector<std::uint32_t>* changed) {
    if (!type_) return;
    for (std::uint32_t next = take_number(in); next != 0; next = take_number(in)) {
        const std::uint32_t index = next - 1;
        const TracedClass::Member& member = type_->members.at(index);
        const FieldPlan& plan = type_->plans[index];
        if (member.quantiser) {
            for (Lane& lane : std::span(lanes_).subspan(member.slot, plan.lane_count)) lane = in.natural();
        } else if (plan.is_container()) {
            read_edit(in, tapes_[member.slot]);
        } else {
            tapes_[member.slot].whole = in.text();
        }
        if (changed != nullptr) changed->push_back(index);
    }
}

void MirroredObject::read_edit(FrameIn& in, Tapes& tapes) {
    if (take_flag(in)) tapes.elements.clear();
    for (std::size_t left = in.count(); left > 0; --left) tapes.elements.erase(in.natural());
    for (std::size_t left = in.count(); left > 0; --left) {
        std::string& element = tapes.elements[in.natural()];
        element = in.text();
    }
}

Value::Field MirroredObject::committed(std::size_t index) const {
    const TracedClass::Member& member = type_->members[index];
    if (member.quantiser) return {member.name, member.value_of(&lanes_[member.slot])};
    const Tapes& tapes = tapes_[member.slot];
    if (!type_->plans[index].is_container()) return {member.name, play_tape(tapes.whole)};
    return {member.name, {Value::Record{{"size", {std::uint64_t{tapes.elements.size()}}}}}};
}

Value::Record MirroredObject::all_committed() const {
    Value::Record values;
    for (std::size_t index = 0; type_ && index < type_->members.size(); ++index) values.push_back(committed(index));
    return values;
}

Value::Field MirroredObject::sent(const Field& field) const {
    const TracedClass::Member& member = type_->members[field.index];
    const FieldPlan& plan = type_->plans[field.index];
    if (member.quantiser) {
        const Lanes lanes = field.number.resolve(plan, std::span(lanes_).subspan(member.slot, plan.lane_count));
        return {member.name, member.value_of(lanes.data())};
    }
    const Tapes& tapes = tapes_[member.slot];
    if (!plan.is_container()) return {member.name, play_tape(tapes.whole)};
    return {member.name, edit_to_value(field.edit, plan.kind, [&](const ElementUpdate& element) {
                const auto found = tapes.elements.find(element.key.id);
                return found != tapes.elements.end() ? play_tape(found->second) : Value{};
            })};
}

}  // namespace sheaf::detail
