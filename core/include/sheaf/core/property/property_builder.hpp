#pragma once

#include <sheaf/core/detail/property_traits.hpp>
#include <sheaf/core/property/number_options.hpp>

#include <algorithm>
#include <memory>
#include <type_traits>
#include <utility>

namespace sheaf {
namespace detail {

template <class T, class Own>
class OwnQuantiser final : public Quantiser {
public:
    explicit OwnQuantiser(Own own) : own_(std::move(own)) {
        static_assert(Own::bits.size() >= 1 && Own::bits.size() <= max_lanes, "a quantiser has 1 to 8 lanes");
        lane_bits.assign(Own::bits.begin(), Own::bits.end());
        signature = Own::name;
    }

    void quantise(const void* value, Lane* lanes) const override {
        const Lanes result = own_.quantise(*static_cast<const T*>(value));
        for (std::size_t i = 0; i < result.size(); ++i) lanes[i] = std::min(result[i], ~Lane{0} >> (64 - lane_bits[i]));
    }
    void restore(const Lane* lanes, void* value) const override {
        Lanes copy{};
        std::copy_n(lanes, copy.size(), copy.begin());
        *static_cast<T*>(value) = own_.restore(copy);
    }

private:
    using Lanes = std::array<Lane, Own::bits.size()>;
    Own own_;
};

}  // namespace detail

template <class Owner, auto Member, auto Part>
class MemberBuilder;

/// Options for the property that `ClassBuilder::property` just listed. Use it within that statement.
template <class Owner, auto Member>
class PropertyBuilder
    : public NumberOptions<PropertyBuilder<Owner, Member>, detail::InnermostOf<detail::TypeOf<Member>>> {
    using Holder = detail::HolderTraits<detail::TypeOf<Member>>;
    using T = typename Holder::Type;
    using Innermost = detail::InnermostOf<detail::TypeOf<Member>>;
    static constexpr bool is_map = Holder::kind == detail::PropertyKind::map;
    static constexpr bool is_container = is_map || Holder::kind == detail::PropertyKind::array;
    static constexpr auto number = is_container ? detail::NumberKind::none : detail::NumberTraits<T>::kind;

public:
    explicit PropertyBuilder(detail::Property& property) : property_(property) {}

    /// Selects a member of a struct, for `range`, `precision` or `bits`. They apply wherever the property holds such a
    /// struct: as its value, as an element, or inside another. The struct's cereal functions must pass the member
    /// itself.
    template <auto Part>
    MemberBuilder<Owner, Member, Part> member() {
        using Declarer = detail::OwnerOf<Part>;
        using Struct = std::conditional_t<std::is_base_of_v<Declarer, Innermost>, Innermost, Declarer>;
        return {property_, detail::inner_format_of(
                               property_, {&typeid(detail::MemberTag<Part>), &detail::is_member_part<Struct, Part>,
                                           &detail::value_type_of<Struct>,
                                           detail::plain_format_of<detail::InnermostOf<detail::TypeOf<Part>>>()})};
    }

    /// Replaces the encoding by your own. `Own` has a static `name` for the schema, a static array `bits` of lane
    /// widths, `quantise(const T&)` giving a `std::array<std::uint64_t, N>`, and `restore` for the way back.
    template <class Own>
    PropertyBuilder& quantiser(Own own) {
        static_assert(!is_container, "a container's elements cannot have a quantiser");
        static_assert(std::ranges::min(Own::bits) >= 1 && std::ranges::max(Own::bits) <= 64, "lanes have 1 to 64 bits");
        property_.kind = detail::PropertyKind::number;
        property_.quantiser = std::make_shared<detail::OwnQuantiser<T, Own>>(std::move(own));
        property_.has_own_quantiser = true;
        return *this;
    }

    /// Overrides the member's initialiser for this class and its subclasses.
    PropertyBuilder& default_value(const T& value) {
        static_assert(!is_container, "fill a container in the constructor");
        property_.set_default = [value](Object& object) { detail::member_of<Member>(object) = value; };
        return *this;
    }

    /// Clients that may not see the property hold the class default.
    PropertyBuilder& visibility(Visibility visibility) {
        property_.visibility = detail::VisibilityRule(visibility);
        property_.group_kind.clear();
        return *this;
    }
    PropertyBuilder& owner_only() { return visibility(Visibility::owner_only); }
    PropertyBuilder& skip_owner() { return visibility(Visibility::skip_owner); }
    PropertyBuilder& group_only() { return visibility(Visibility::group_only); }
    /// Only the members of the actor's group of that kind see it.
    PropertyBuilder& group_only(std::string_view kind) {
        group_only().property_.group_kind = kind;
        return *this;
    }
    /// After `group_only`: the owning connection sees it too, in the group or not.
    PropertyBuilder& and_owner() {
        property_.visibility.includes_owner = true;
        return *this;
    }

    /// The value freezes at the end of the object's first tick; a later write throws `std::logic_error`.
    PropertyBuilder& initial_only(bool enabled = true) {
        property_.initial_only = enabled;
        return *this;
    }

    /// Its exact value is kept in saves, and is back before its object's init or begin of play.
    PropertyBuilder& saved(bool enabled = true) {
        property_.is_saved = enabled;
        return *this;
    }

    /// A save or a reload that has no value under its present name gives it the one under this name.
    PropertyBuilder& renamed_from(std::string_view former_name) {
        property_.former_names.emplace_back(former_name);
        return *this;
    }

    /// Enables `Replicated::smoothed`, for clients to draw the value between updates, and `Replicated::as_seen_by`, for
    /// lag compensation on the server. A rotation is interpolated along the shorter arc.
    PropertyBuilder& interpolated() {
        static_assert(detail::is_continuous(number), "interpolated() is for floats, vectors and rotations");
        property_.marks_address = [](Object& object) {
            return detail::motion_marks_of(object, &detail::member_of<Member>(object).get());
        };
        return *this;
    }

    /// Sends the value, with its velocity and acceleration, only when the curve that clients draw from the last ones
    /// would be more than `tolerance` off, in degrees for a rotation. It implies `interpolated`. While the value moves,
    /// a client's `get` is up to 2 s old, so read `smoothed` there. It is exact again once the value rests.
    PropertyBuilder& extrapolated(double tolerance) {
        property_.extrapolation_tolerance = tolerance;
        return interpolated();
    }
    /// An actor's `Quat` that stands for how it is turned. `Actor::attach_to` then uses it in place of `rotation`.
    PropertyBuilder& as_orientation() {
        static_assert(number == detail::NumberKind::quaternion, "as_orientation() is for a Quat");
        property_.is_orientation = true;
        return *this;
    }
    /// Makes the property part of the state that steps change, and that a client predicts and rolls back with its
    /// actor. Both sides quantise it before and after each tick's steps, so that they compute from the same values.
    PropertyBuilder& predicted() {
        static_assert(!is_container, "a container cannot be predicted");
        property_.is_predicted = true;
        return *this;
    }
    /// A prediction that is at most this far from the server's result, in degrees for a rotation, is not corrected.
    PropertyBuilder& tolerance(double distance) {
        static_assert(detail::is_continuous(number), "tolerance() is for floats, vectors and rotations");
        property_.prediction_tolerance = distance;
        return *this;
    }

    /// Calls `void method()` or `void method(T previous)` after an update that changed the value is fully applied.
    template <auto Method>
    PropertyBuilder& on_rep() {
        constexpr bool takes_previous = !is_container && std::is_invocable_v<decltype(Method), Owner&, const T&>;
        static_assert(takes_previous || std::is_invocable_v<decltype(Method), Owner&>,
                      "on_rep takes nothing or, unless the property is a container, the previous value");
        property_.on_rep = [](Object& object, [[maybe_unused]] const void* previous) {
            if constexpr (takes_previous)
                (static_cast<Owner&>(object).*Method)(*static_cast<const T*>(previous));
            else
                (static_cast<Owner&>(object).*Method)();
        };
        return *this;
    }

    /// For an array `void method(const T&)`; for a map `void method(const Key&, const T&)`.
    /// An array's three may take a `std::size_t index` first. Applied in order to a list that starts empty, they then
    /// keep it equal to the array: an update's removals come first, from the back, then its additions, then its
    /// changes.
    template <auto Method>
    PropertyBuilder& on_added() {
        return on_element<Method, detail::ElementEvent::added>();
    }
    /// As `on_added`, with the previous value as one more parameter.
    template <auto Method>
    PropertyBuilder& on_changed() {
        return on_element<Method, detail::ElementEvent::changed>();
    }
    /// As `on_added`, with the last value that this client held.
    template <auto Method>
    PropertyBuilder& on_removed() {
        return on_element<Method, detail::ElementEvent::removed>();
    }

private:
    friend NumberOptions<PropertyBuilder, Innermost>;

    detail::NumberFormat& number_format() {
        if constexpr (number != detail::NumberKind::none)
            return property_.format;
        else
            return detail::inner_format_of(property_, {.format = detail::plain_format_of<Innermost>()});
    }

    template <auto Method, detail::ElementEvent Event>
    PropertyBuilder& on_element() {
        static_assert(is_container, "on_added, on_changed and on_removed are for arrays and maps");
        constexpr bool is_change = Event == detail::ElementEvent::changed;
        constexpr bool takes_index =
            !is_map && (is_change ? std::is_invocable_v<decltype(Method), Owner&, std::size_t, const T&, const T&>
                                  : std::is_invocable_v<decltype(Method), Owner&, std::size_t, const T&>);
        property_.takes_indices = property_.takes_indices || takes_index;
        property_.on_element[static_cast<std::size_t>(Event)] = [](Object& object, [[maybe_unused]] std::size_t index,
                                                                   detail::ValueReader& element,
                                                                   [[maybe_unused]] detail::ValueReader& previous) {
            auto& owner = static_cast<Owner&>(object);
            const T now = detail::read_value<T>(element);
            if constexpr (is_change) {
                const T before = detail::read_value<T>(previous);
                if constexpr (is_map)
                    (owner.*Method)(now.first, now.second, before.second);
                else if constexpr (takes_index)
                    (owner.*Method)(index, now, before);
                else
                    (owner.*Method)(now, before);
            } else if constexpr (is_map) {
                (owner.*Method)(now.first, now.second);
            } else if constexpr (takes_index) {
                (owner.*Method)(index, now);
            } else {
                (owner.*Method)(now);
            }
        };
        return *this;
    }

    detail::Property& property_;
};

/// Options for the struct's member that `PropertyBuilder::member` just selected. The property's own may follow.
template <class Owner, auto Member, auto Part>
class MemberBuilder
    : public PropertyBuilder<Owner, Member>,
      public NumberOptions<MemberBuilder<Owner, Member, Part>, detail::InnermostOf<detail::TypeOf<Part>>> {
    using Options = NumberOptions<MemberBuilder, detail::InnermostOf<detail::TypeOf<Part>>>;

public:
    MemberBuilder(detail::Property& property, detail::NumberFormat& format)
        : PropertyBuilder<Owner, Member>(property), format_(format) {}

    using Options::bits;
    using Options::precision;
    using Options::range;

private:
    friend Options;

    detail::NumberFormat& number_format() { return format_; }

    detail::NumberFormat& format_;
};

}  // namespace sheaf
