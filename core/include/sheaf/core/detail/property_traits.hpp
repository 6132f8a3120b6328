#pragma once

#include <sheaf/core/detail/built_in_quat.hpp>
#include <sheaf/core/detail/property.hpp>
#include <sheaf/core/detail/value_codec.hpp>
#include <sheaf/core/property/replicated.hpp>

#include <array>
#include <optional>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <vector>

namespace sheaf {

template <class T>
class ReplicatedArray;
template <class Key, class T>
class ReplicatedMap;

namespace detail {

/// Gives each member pointer a type, and so a `type_info`, of its own.
template <auto Member>
struct MemberTag {};

template <class Pointer>
struct MemberTraits;
template <class Class, class T>
struct MemberTraits<T Class::*> {
    using Owner = Class;
    using Type = T;
};

template <auto Member>
using OwnerOf = typename MemberTraits<decltype(Member)>::Owner;
template <auto Member>
using TypeOf = typename MemberTraits<decltype(Member)>::Type;

template <class T>
struct ErasedValue {
    static void write(ValueWriter& out, const void* value) { Codec<T>::write(out, *static_cast<const T*>(value)); }
    static void read(ValueReader& in, void* value) { Codec<T>::read(in, *static_cast<T*>(value)); }
    static void with_temporary(FunctionRef<void(void*)> use) {
        T temporary{};
        use(&temporary);
    }
};

template <class T>
inline constexpr ValueType value_type_of{&ErasedValue<T>::write, &ErasedValue<T>::read,
                                         &ErasedValue<T>::with_temporary};

/// The scalar components of a number, a vector or a rotation.
template <class T>
struct NumberTraits {
    using Scalar = T;
    static constexpr std::size_t count = 1;
    static constexpr NumberKind kind = [] {
        if constexpr (std::is_same_v<T, bool>)
            return NumberKind::boolean;
        else if constexpr (std::is_floating_point_v<T>)
            return NumberKind::real;
        else if constexpr (std::is_enum_v<T>)
            return NumberTraits<std::underlying_type_t<T>>::kind;
        else if constexpr (!std::is_integral_v<T>)
            return NumberKind::none;
        else
            return std::is_signed_v<T> ? NumberKind::signed_integer : NumberKind::unsigned_integer;
    }();
};

template <NumberKind Kind, std::size_t Count>
struct FloatsTraits {
    using Scalar = float;
    static constexpr std::size_t count = Count;
    static constexpr NumberKind kind = Kind;
};
template <>
struct NumberTraits<Vec2> : FloatsTraits<NumberKind::real, 2> {};
template <>
struct NumberTraits<Vec3> : FloatsTraits<NumberKind::real, 3> {};
template <>
struct NumberTraits<Rotator> : FloatsTraits<NumberKind::angle, 3> {};
template <BuiltInQuat T>
struct NumberTraits<T> : FloatsTraits<NumberKind::quaternion, 4> {};

/// What is left of a type without the lists and optionals around it.
template <class T>
struct Innermost {
    using Type = T;
};
template <class T>
struct Innermost<std::vector<T>> : Innermost<T> {};
template <class T>
struct Innermost<std::optional<T>> : Innermost<T> {};
template <class T, std::size_t Size>
struct Innermost<std::array<T, Size>> : Innermost<T> {};
template <class T>
struct Innermost<Replicated<T>> : Innermost<T> {};
template <class T>
struct Innermost<ReplicatedArray<T>> : Innermost<T> {};
template <class Key, class T>
struct Innermost<ReplicatedMap<Key, T>> : Innermost<T> {};

template <class T>
using InnermostOf = typename Innermost<T>::Type;

/// Recognises a struct's member when the function of `Owner`, or of the base that declares the member, passes it.
template <class Owner, auto Member>
bool is_member_part(const ValuePart& part) {
    const auto is_passed_by = [&]<class Struct>(std::type_identity<Struct>) {
        return *part.owner.type == typeid(Struct) &&
               part.place.address == std::addressof(static_cast<const Struct*>(part.owner.address)->*Member);
    };
    return (is_passed_by(std::type_identity<Owner>()) ||
            (!std::is_same_v<Owner, OwnerOf<Member>> && is_passed_by(std::type_identity<OwnerOf<Member>>()))) &&
           *part.place.type == typeid(TypeOf<Member>);
}

template <class T>
NumberFormat plain_format_of() {
    return {NumberTraits<T>::kind, sizeof(typename NumberTraits<T>::Scalar), NumberTraits<T>::count};
}

template <class T>
inline constexpr bool is_ref = false;
template <class T>
inline constexpr bool is_ref<Ref<T>> = true;

/// How to reach and assign a member's value. The primary template is for a plain member, which is a field.
template <class T>
struct HolderTraits {
    using Type = T;
    static constexpr PropertyKind kind = PropertyKind::blob;
    static void* address(T& member) { return &member; }
    static void assign(T& member, ValueReader& in) { read_value(in, member); }
};

template <class T>
struct HolderTraits<Replicated<T>> {
    using Type = T;
    static constexpr PropertyKind kind =
        NumberTraits<T>::kind == NumberKind::none ? PropertyKind::blob : PropertyKind::number;
    static void* address(Replicated<T>& member) { return const_cast<T*>(&member.get()); }
    static void assign(Replicated<T>& member, ValueReader& in) { read_value(in, member.edit()); }
};

template <class T>
struct HolderTraits<ReplicatedArray<T>> {
    using Type = T;
    static constexpr PropertyKind kind = PropertyKind::array;
    static void* address(Container& member) { return &member; }
    static void assign(ReplicatedArray<T>& member, ValueReader& in) { member.assign(read_value<std::vector<T>>(in)); }
};

template <class Key, class T>
struct HolderTraits<ReplicatedMap<Key, T>> {
    using Type = std::pair<Key, T>;
    static constexpr PropertyKind kind = PropertyKind::map;
    static void* address(Container& member) { return &member; }
    static void assign(ReplicatedMap<Key, T>& member, ValueReader& in) {
        member.clear();
        for (auto& [key, value] : read_value<std::vector<Type>>(in)) member.set(key, std::move(value));
    }
};

template <auto Member>
auto& member_of(Object& object) {
    return static_cast<OwnerOf<Member>&>(object).*Member;
}

/// The type-erased accessors of one member. They are functions, since a lambda takes three times the code to compile.
template <auto Member>
struct ErasedMember {
    using Holder = HolderTraits<TypeOf<Member>>;
    using T = typename Holder::Type;

    static void* address(Object& object) { return Holder::address(member_of<Member>(object)); }
    static void assign(Object& object, ValueReader& in) { Holder::assign(member_of<Member>(object), in); }
    static PropertySlot& slot(Object& object) { return member_of<Member>(object); }

    static void describe(Property& property) {
        property.kind = Holder::kind;
        property.member = &typeid(MemberTag<Member>);
        property.type = &value_type_of<T>;
        property.is_reference = is_ref<T>;
        property.address = &address;
        property.assign = &assign;
        if constexpr (std::is_base_of_v<PropertySlot, TypeOf<Member>>) property.slot = &slot;
        if constexpr (Holder::kind == PropertyKind::number) property.format = plain_format_of<T>();
    }
};

}  // namespace detail
}  // namespace sheaf
