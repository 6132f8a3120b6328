#include "smoothing/marks.hpp"

#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/property/property_builder.hpp>
#include <sheaf/core/subsystem/lifetimes.hpp>
#include <sheaf/core/world/actor.hpp>

#include <algorithm>
#include <array>
#include <cmath>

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
struct MarksFormat<CurveMarks> {
    static constexpr const char* name = "curve marks";
    static constexpr unsigned rate = CurveMarks::rate_bits;
    static constexpr std::array<unsigned, 8> bits{16, 8, rate, rate, rate, rate, rate, rate};
    static void visit(auto& marks, const auto& visitor) {
        visitor("tick", marks.tick);
        visitor("teleports", marks.teleports);
        visitor("vx", marks.velocity.x);
        visitor("vy", marks.velocity.y);
        visitor("vz", marks.velocity.z);
        visitor("ax", marks.acceleration.x);
        visitor("ay", marks.acceleration.y);
        visitor("az", marks.acceleration.z);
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

    /// A signed member has its zero in the middle of its lane.
    template <class T>
    static std::int64_t bias(std::size_t lane) {
        return std::is_signed_v<T> ? std::int64_t{1} << (Format::bits.at(lane) - 1) : 0;
    }
    static Lanes quantise(const Marks& marks) {
        Lanes lanes{};
        std::size_t lane = 0;
        Format::visit(marks, [&]<class T>(const char* /*name*/, T member) {
            lanes.at(lane) = static_cast<Lane>(member + bias<T>(lane));
            ++lane;
        });
        return lanes;
    }
    static Marks restore(const Lanes& lanes) {
        Marks marks;
        std::size_t lane = 0;
        Format::visit(marks, [&]<class T>(const char* /*name*/, T& member) {
            member = static_cast<T>(static_cast<std::int64_t>(lanes.at(lane)) - bias<T>(lane));
            ++lane;
        });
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

/// Adds a property that only Sheaf writes, or gives the inherited one.
Property& list_companion(ClassInfo& info, const std::string& name, const ValueType& type, void* (*address)(Object&),
                         VisibilityRule visibility) {
    const Property* inherited = info.find_member(name);
    if (inherited != nullptr && inherited->member != &typeid(Smoother))
        raise("{}.{}: Sheaf needs that name", info.name, name);
    Property& property =
        inherited != nullptr ? info.properties[inherited - info.properties.data()] : info.properties.emplace_back();
    property.name = name;
    property.member = &typeid(Smoother);
    property.type = &type;
    property.address = address;
    property.assign = [](Object& /*object*/, ValueReader& in) { in.fail("only Sheaf sets this"); };
    property.visibility = visibility;
    return property;
}

template <class Marks>
Property& list_marks(ClassInfo& info, const std::string& name, void* (*address)(Object&), VisibilityRule visibility,
                     std::string signature = Codec<Marks>::name) {
    const auto quantiser = std::make_shared<OwnQuantiser<Marks, Codec<Marks>>>(Codec<Marks>());
    quantiser->signature = std::move(signature);
    Property& property = list_companion(info, name, value_type_of<Marks>, address, visibility);
    property.kind = PropertyKind::number;
    property.quantiser = quantiser;
    property.has_own_quantiser = true;
    return property;
}

/// It takes a copy, since the list of properties grows.
void list_motion_marks(ClassInfo& info, const Property property) {  // NOLINT(performance-unnecessary-value-param)
    const std::string name = motion_marks_name(property);
    const std::optional<double> tolerance = property.extrapolation_tolerance;
    if (tolerance && (!std::isnormal(*tolerance) || *tolerance < 0))
        raise("{}.{}: extrapolated() needs a positive tolerance, not {}", info.name, property.name, *tolerance);
    // The tolerance gives a curve its units, so both sides must have the same.
    Property& marks = tolerance ? list_marks<CurveMarks>(info, name, property.marks_address, property.visibility,
                                                         fmt::format("curve marks for {}", *tolerance))
                                : list_marks<MotionMarks>(info, name, property.marks_address, property.visibility);
    marks.group_kind = property.group_kind;
}

void list_input_companions(ClassInfo& info) {
    const VisibilityRule owner_only(Visibility::owner_only);
    list_marks<InputMarks>(
        info, input_marks_name, [](Object& object) -> void* { return &smoothed_state_of(object).input->marks; },
        owner_only);

    list_companion(
        info, "input:predicts", value_type_of<std::vector<Ref<Actor>>>,
        [](Object& object) -> void* { return &smoothed_state_of(object).input->predicts; }, owner_only);
}

void list_delay_rpc(ClassInfo& info) {
    double nearer = 0;
    for (const auto& [distance, hertz] : info.distance_rates) {
        if (!(distance > nearer) || !std::isnormal(hertz) || hertz < 0)
            raise("{}: update_rate_by_distance needs rising distances and positive rates", info.name);
        nearer = distance;
    }
    info.add(Rpc{.name = DelaySchedule::rpc_name,
                 .kind = RpcKind::client,
                 .reliable = true,
                 .method = &typeid(DelaySchedule),
                 .type = &value_type_of<DelaySchedule::Arguments>,
                 .run = [](Object& actor, const void* arguments) {
                     const auto [tick, delay] = *static_cast<const DelaySchedule::Arguments*>(arguments);
                     if (NetView(actor).is_smoothed()) smoother_of(actor).change_delay(actor, tick, delay);
                 }});
}

void check_prediction(const ClassInfo& info, const Property& property) {
    const auto refuse = [&](std::string_view rule) {
        raise("{}.{}: a predicted property {}", info.name, property.name, rule);
    };
    if (!property.is_predicted) {
        if (property.prediction_tolerance != 0)
            raise("{}.{}: tolerance() is for a predicted() property", info.name, property.name);
        return;
    }
    if (property.kind != PropertyKind::number) refuse("is a number, a vector or a rotation, or has a quantiser");
    if (property.initial_only || info.initial_only) refuse("cannot be initial-only");
    if (!std::isfinite(property.prediction_tolerance) || property.prediction_tolerance < 0)
        refuse("has a tolerance that is finite and not negative");
    const VisibilityRule rule = property.visibility;
    if (rule.visibility != Visibility::everyone && rule.visibility != Visibility::owner_only && !rule.includes_owner)
        refuse("must be visible to its owner");
}

}  // namespace

void add_marks(ClassInfo& info) {
    for (std::size_t index = 0; index < info.properties.size(); ++index) {  // NOLINT(modernize-loop-convert): it grows
        if (!info.abstract) check_prediction(info, info.properties[index]);
        if (info.properties[index].is_interpolated()) list_motion_marks(info, info.properties[index]);
    }
    if (info.input) list_input_companions(info);
    if (!info.distance_rates.empty()) list_delay_rpc(info);
    info.has_interpolated = std::ranges::any_of(info.properties, &Property::is_interpolated);
    info.has_predicted = std::ranges::any_of(info.properties, &Property::is_predicted);
    info.is_smoothed = info.has_interpolated || info.has_predicted || info.input || info.step || info.world_step ||
                       !info.distance_rates.empty();
}

void check_predicted_is_stepped(const Class& type, std::span<Class* const> classes) {
    const ClassInfo& info = type.info();
    if (!info.has_predicted || info.abstract || info.input) return;
    const std::string& name = std::ranges::find_if(info.properties, &Property::is_predicted)->name;
    if (type.derives_from<WorldSubsystem>() || type.derives_from<GameInstanceSubsystem>())
        raise("{}.{}: a predicted property is rolled back with its actor, and this subsystem is in none", info.name,
              name);
    if (!type.derives_from<Actor>()) return;
    if (std::ranges::any_of(classes, [](const Class* each) { return each->info().step || each->info().world_step; }))
        return;
    raise("{}.{}: a predicted property needs an input() on its class, or a step() or a world_step() that changes it",
          info.name, name);
}

void* motion_marks_of(Object& object, const void* value) {
    return smoothed_state_of(object).find_interpolated(value)->marks_address();
}

}  // namespace sheaf::detail
