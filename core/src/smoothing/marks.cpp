#include "smoothing/marks.hpp"

#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/property/property_builder.hpp>

#include <array>

namespace sheaf::detail {
namespace {

template <class Marks>
struct MarksFormat;

template <>
struct MarksFormat<MotionMarks> {
    static constexpr const char* name = "motion marks";
    static constexpr std::array<unsigned, 4> bits{16, 16, 2, 8};

    static void visit(auto& marks, const auto& visitor) {
        visitor("started", marks.started);
        visitor("stopped", marks.stopped);
        visitor("still", marks.still);
        visitor("teleports", marks.teleports);
    }
};

template <>
struct MarksFormat<InputMarks> {
    static constexpr const char* name = "input marks";
    static constexpr std::array<unsigned, 3> bits{8, 32, 3};

    static void visit(auto& marks, const auto& visitor) {
        visitor("epoch", marks.epoch);
        visitor("taken", marks.taken);
        visitor("spare", marks.spare);
    }
};

}  // namespace

/// Each member is a lane on the wire, and a named number in dumps and replays.
template <class Marks>
    requires requires { MarksFormat<Marks>::bits; }
struct Codec<Marks> : MarksFormat<Marks> {
    using Format = MarksFormat<Marks>;
    using Lanes = std::array<Lane, Format::bits.size()>;

    static Lanes quantise(const Marks& marks) {
        Lanes lanes{};
        std::size_t lane = 0;
        Format::visit(marks, [&](const char* /*name*/, auto member) { lanes.at(lane++) = member; });
        return lanes;
    }
    static Marks restore(const Lanes& lanes) {
        Marks marks;
        std::size_t lane = 0;
        Format::visit(marks,
                      [&]<class T>(const char* /*name*/, T& member) { member = static_cast<T>(lanes.at(lane++)); });
        return marks;
    }

    static void write(ValueWriter& out, const Marks& marks) {
        out.open(Group::record);
        Format::visit(marks, [&](const char* member_name, auto member) {
            out.name(member_name);
            write_value(out, member);
        });
        out.close();
    }
    static void read(ValueReader& in, Marks& marks) {
        in.open(Group::record);
        Format::visit(marks, [&](const char* member_name, auto& member) {
            if (in.name(member_name)) read_value(in, member);
        });
        in.close();
    }
};

namespace {

template <class Marks>
void list_marks(ClassInfo& info, const std::string& name, void* (*address)(Object&), VisibilityRule visibility,
                std::string group_kind = {}) {
    const ValueType& type = value_type_of<Marks>;
    const Property* inherited = info.find_member(name);
    if (inherited != nullptr && inherited->type != &type) raise("{}.{}: Sheaf needs that name", info.name, name);
    Property& property =
        inherited != nullptr ? info.properties[inherited - info.properties.data()] : info.properties.emplace_back();
    property.name = name;
    property.kind = PropertyKind::number;
    property.member = &typeid(Marks);
    property.type = &type;
    property.address = address;
    property.assign = [](Object& /*object*/, ValueReader& in) { in.fail("only Sheaf sets this"); };
    property.quantiser = std::make_shared<OwnQuantiser<Marks, Codec<Marks>>>(Codec<Marks>());
    property.has_own_quantiser = true;
    property.visibility = visibility;
    property.group_kind = std::move(group_kind);
}

void check_predicted(const ClassInfo& info, const Property& property) {
    const auto refuse = [&](std::string_view rule) {
        raise("{}.{}: a predicted property {}", info.name, property.name, rule);
    };
    if (!info.input) refuse("needs an input() on its class");
    if (property.kind != PropertyKind::number) refuse("is a number, a vector or a rotation, or has a quantiser");
    if (property.initial_only || info.initial_only) refuse("cannot be initial-only");
    const VisibilityRule rule = property.visibility;
    if (rule.visibility != Visibility::everyone && rule.visibility != Visibility::owner_only && !rule.includes_owner)
        refuse("must be visible to its owner");
}

}  // namespace

void add_marks(ClassInfo& info) {
    for (std::size_t index = 0; index < info.properties.size(); ++index) {  // NOLINT(modernize-loop-convert): it grows
        const Property& property = info.properties[index];
        if (property.is_predicted && !info.abstract) check_predicted(info, property);
        if (!property.is_interpolated()) continue;
        info.is_smoothed = true;
        list_marks<MotionMarks>(info, motion_marks_name(property), property.marks_address, property.visibility,
                                property.group_kind);
    }
    if (!info.input) return;
    info.is_smoothed = true;
    const auto address = [](Object& object) -> void* { return &smoothed_state_of(object).input_marks; };
    list_marks<InputMarks>(info, input_marks_name, address, VisibilityRule(Visibility::owner_only));
}

void* motion_marks_of(Object& object, const void* value) {
    return &smoothed_state_of(object).find_interpolated(value)->marks;
}

}  // namespace sheaf::detail
