#pragma once

#include <sheaf/core/base/math.hpp>
#include <sheaf/core/detail/built_in_quat.hpp>
#include <sheaf/core/detail/value_io.hpp>
#include <sheaf/core/object/ref.hpp>

#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// Defined in <sheaf/serialize.hpp>, so that only code that replicates its own structs has to compile cereal.
template <class T>
struct StructCodec;

/// Writes and reads values of one type. A new built-in type specialises this, is listed in `is_built_in` so that
/// structs can hold it, and specialises `NumberTraits` if it is to be quantised.
template <class T>
struct Codec {
    static_assert(
        requires { sizeof(StructCodec<T>); },
        "to replicate this type, give it a cereal serialize function and include <sheaf/serialize.hpp>");

    static void write(ValueWriter& out, const T& value) { StructCodec<T>::write(out, value); }
    static void read(ValueReader& in, T& value) { StructCodec<T>::read(in, value); }
};

template <class T>
void write_value(ValueWriter& out, const T& value) {
    Codec<T>::write(out, value);
}

/// Writes a default `T`, for a writer whose `wants_types` is true.
template <class T>
void write_sample(ValueWriter& out) {
    out.sample(typeid(T), [&] { write_value(out, T{}); });
}

/// The argument of `ValueReader::list_size` for a list of `T`.
template <class T>
inline constexpr std::size_t element_bytes = std::is_empty_v<T> ? 0 : sizeof(T);

template <class T>
void read_value(ValueReader& in, T& value) {
    Codec<T>::read(in, value);
}

template <class T>
T read_value(ValueReader& in) {
    T value{};
    read_value(in, value);
    return value;
}

template <class T>
    requires std::is_arithmetic_v<T>
struct Codec<T> {
    static_assert(sizeof(T) <= 8, "numbers wider than 64 bits do not replicate");
    static constexpr unsigned bits = sizeof(T) * 8;

    static void write(ValueWriter& out, T value) {
        if constexpr (std::is_same_v<T, bool>)
            out.boolean(value);
        else if constexpr (std::is_same_v<T, float>)
            out.real32(value);
        else if constexpr (std::is_same_v<T, double>)
            out.real64(value);
        else if constexpr (std::is_signed_v<T>)
            out.integer(value, bits);
        else
            out.natural(value, bits);
    }
    static void read(ValueReader& in, T& value) {
        if constexpr (std::is_same_v<T, bool>)
            value = in.boolean();
        else if constexpr (std::is_same_v<T, float>)
            value = in.real32();
        else if constexpr (std::is_same_v<T, double>)
            value = in.real64();
        else if constexpr (std::is_signed_v<T>)
            value = static_cast<T>(in.integer(bits));
        else
            value = static_cast<T>(in.natural(bits));
    }
};

template <class T>
    requires std::is_enum_v<T>
struct Codec<T> {
    using Number = std::underlying_type_t<T>;

    static void write(ValueWriter& out, T value) { write_value(out, static_cast<Number>(value)); }
    static void read(ValueReader& in, T& value) { value = static_cast<T>(read_value<Number>(in)); }
};

template <>
struct Codec<std::string> {
    static void write(ValueWriter& out, const std::string& value) { out.text(value); }
    static void read(ValueReader& in, std::string& value) { value = in.text(); }
};

template <class T>
struct Codec<Ref<T>> {
    static void write(ValueWriter& out, const Ref<T>& value) { out.reference(value.anchor()); }
    static void read(ValueReader& in, Ref<T>& value) {
        if constexpr (requires { T::class_key; }) in.expect_target(T::class_key);
        value = Ref<T>(in.reference());
    }
};

template <class... Members>
void write_tuple(ValueWriter& out, const Members&... members) {
    out.open(Group::tuple);
    (write_value(out, members), ...);
    out.close();
}

template <class... Members>
void read_tuple(ValueReader& in, Members&... members) {
    in.open(Group::tuple);
    (read_value(in, members), ...);
    in.close();
}

/// Writes a pair, or an entry of a map.
template <class Key, class Mapped>
void write_pair(ValueWriter& out, const Key& key, const Mapped& mapped) {
    out.open(Group::tuple);
    out.enter({ValuePart::Kind::key});
    write_value(out, key);
    out.leave();
    write_value(out, mapped);
    out.close();
}

template <>
struct Codec<Vec2> {
    static void write(ValueWriter& out, const Vec2& value) { write_tuple(out, value.x, value.y); }
    static void read(ValueReader& in, Vec2& value) { read_tuple(in, value.x, value.y); }
};

template <>
struct Codec<Vec3> {
    static void write(ValueWriter& out, const Vec3& value) { write_tuple(out, value.x, value.y, value.z); }
    static void read(ValueReader& in, Vec3& value) { read_tuple(in, value.x, value.y, value.z); }
};

template <>
struct Codec<Rotator> {
    static void write(ValueWriter& out, const Rotator& value) { write_tuple(out, value.pitch, value.yaw, value.roll); }
    static void read(ValueReader& in, Rotator& value) { read_tuple(in, value.pitch, value.yaw, value.roll); }
};

/// Its members have names, since libraries disagree about their order.
template <BuiltInQuat T>
struct Codec<T> {
    static void visit(auto& value, const auto& visitor) {
        visitor("x", value.x);
        visitor("y", value.y);
        visitor("z", value.z);
        visitor("w", value.w);
    }
    static void write(ValueWriter& out, const Quat& value) {
        out.open(Group::record);
        visit(value, [&](const char* name, float member) {
            out.name(name);
            out.real32(member);
        });
        out.close();
    }
    static void read(ValueReader& in, Quat& value) {
        in.open(Group::record);
        visit(value, [&](const char* name, float& member) {
            if (in.name(name)) member = in.real32();
        });
        in.close();
    }
};

template <class First, class Second>
struct Codec<std::pair<First, Second>> {
    static void write(ValueWriter& out, const std::pair<First, Second>& value) {
        write_pair(out, value.first, value.second);
    }
    static void read(ValueReader& in, std::pair<First, Second>& value) {
        in.open(Group::tuple);
        in.enter({ValuePart::Kind::key});
        read_value(in, value.first);
        in.leave();
        read_value(in, value.second);
        in.close();
    }
};

template <class... Members>
struct Codec<std::tuple<Members...>> {
    static void write(ValueWriter& out, const std::tuple<Members...>& value) {
        std::apply([&](const Members&... members) { write_tuple(out, members...); }, value);
    }
    static void read(ValueReader& in, std::tuple<Members...>& value) {
        std::apply([&](Members&... members) { read_tuple(in, members...); }, value);
    }
};

template <class T>
struct Codec<std::optional<T>> {
    static void write(ValueWriter& out, const std::optional<T>& value) {
        out.presence(value.has_value());
        if (value)
            write_value(out, *value);
        else if (out.wants_types())
            write_sample<T>(out);
    }
    static void read(ValueReader& in, std::optional<T>& value) {
        if (in.presence())
            read_value(in, value.emplace());
        else
            value.reset();
    }
};

template <class T>
struct Codec<std::vector<T>> {
    static void write(ValueWriter& out, const std::vector<T>& values) {
        out.open(Group::record);
        out.size(values.size());
        if (out.wants_types())
            write_sample<T>(out);
        else
            for (const auto& value : values) write_value<T>(out, value);
        out.close();
    }
    static void read(ValueReader& in, std::vector<T>& values) {
        in.open(Group::record);
        values.clear();
        // No `reserve`: the count is untrusted, so memory grows only with the elements that are really read.
        for (std::size_t left = in.list_size(element_bytes<T>); left > 0 && !in.failed(); --left)
            values.push_back(read_value<T>(in));
        in.close();
    }
};

}  // namespace sheaf::detail
