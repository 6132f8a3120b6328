#pragma once

#include <sheaf/core/base/math.hpp>
#include <sheaf/core/base/result.hpp>
#include <sheaf/core/content/table.hpp>
#include <sheaf/core/detail/class_key.hpp>

#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <tuple>

namespace sheaf {

class Connection;
class Object;

namespace detail {

/// The words after a command's name. Each function takes the next, and throws if that is missing or will not do.
class SHEAF_CORE_API CommandArguments {
public:
    CommandArguments(const Engine& engine, std::span<const std::string> words) : engine_(engine), words_(words) {}

    [[nodiscard]] bool empty() const { return words_.empty(); }
    const std::string& text();
    bool boolean();
    std::int64_t integer(std::int64_t min, std::int64_t max);
    std::uint64_t natural(std::uint64_t max);
    double real(double max);
    Connection& player();
    Object& object(const ClassKey& type);
    const TableRow* row(const std::type_info& type);
    /// Throws if a word is left.
    void finish() const;

private:
    const Engine& engine_;
    std::span<const std::string> words_;
};

/// What `ClassBuilder::command` says.
struct Command {
    std::string name;
    std::string help{};
    std::string parameters{};  ///< As in `PLAYER TEXT [INTEGER]`.
    const std::type_info* method = nullptr;
    Result<std::string> (*run)(Object&, CommandArguments&) = nullptr;
};

/// How a parameter of type `T` is read, and what a usage line calls it.
template <class T>
struct CommandParameter {
    static std::string name() {
        if constexpr (std::is_same_v<T, bool>)
            return "on|off";
        else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>)
            return "INTEGER";
        else if constexpr (std::is_floating_point_v<T>)
            return "NUMBER";
        else if constexpr (std::is_same_v<T, Vec3>)
            return "X Y Z";
        else if constexpr (std::is_same_v<T, Connection>)
            return "PLAYER";
        else if constexpr (std::is_base_of_v<Object, T>)
            return "PATH";
        else
            return "TEXT";
    }

    static auto read(CommandArguments& in) {
        using Limits = std::numeric_limits<T>;
        if constexpr (std::is_same_v<T, bool>) {
            return in.boolean();
        } else if constexpr (std::is_enum_v<T>) {
            return static_cast<T>(CommandParameter<std::underlying_type_t<T>>::read(in));
        } else if constexpr (std::is_floating_point_v<T>) {
            return static_cast<T>(in.real((Limits::max)()));
        } else if constexpr (std::is_signed_v<T>) {
            return static_cast<T>(in.integer((Limits::min)(), (Limits::max)()));
        } else if constexpr (std::is_unsigned_v<T>) {
            return static_cast<T>(in.natural((Limits::max)()));
        } else if constexpr (std::is_same_v<T, Vec3>) {
            const auto axis = [&] { return static_cast<float>(in.real((std::numeric_limits<float>::max)())); };
            return Vec3{axis(), axis(), axis()};
        } else if constexpr (std::is_same_v<T, Connection>) {
            return std::reference_wrapper<T>(in.player());
        } else if constexpr (std::is_base_of_v<Object, T>) {
            return std::reference_wrapper<T>(static_cast<T&>(in.object(key_of<T>())));
        } else {
            static_assert(
                std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>,
                "a command takes numbers, bool, strings, Vec3, Row<T>, references to objects, and optionals of values");
            return in.text();
        }
    }
};

template <class T>
struct CommandParameter<Row<T>> {
    static std::string name() { return "ROW"; }
    static Row<T> read(CommandArguments& in) { return Row<T>(in.row(typeid(T))); }
};

template <class T>
struct CommandParameter<std::optional<T>> {
    static std::string name() { return "[" + CommandParameter<T>::name() + "]"; }
    static auto read(CommandArguments& in) {
        return in.empty() ? std::nullopt : std::optional(CommandParameter<T>::read(in));
    }
};

template <class Owner, auto Method, class Returned, class... Parameters>
Result<std::string> run_command_method(Object& object, CommandArguments& in) {
    // Braces read the words from left to right.
    std::tuple<decltype(CommandParameter<Parameters>::read(in))...> values{CommandParameter<Parameters>::read(in)...};
    in.finish();
    const auto call = [&](auto&... each) { return (static_cast<Owner&>(object).*Method)(std::move(each)...); };
    if constexpr (std::is_void_v<Returned>) {
        std::apply(call, values);
        return std::string();
    } else if constexpr (std::is_same_v<Returned, Result<void>>) {
        const Result<void> result = std::apply(call, values);
        return result ? Result<std::string>(std::string()) : Error{result.error()};
    } else {
        static_assert(std::is_convertible_v<Returned, Result<std::string>>,
                      "a command returns void, std::string, Result<void> or Result<std::string>");
        return std::apply(call, values);
    }
}

template <class Owner, auto Method, class Returned, class... Parameters>
Command make_command(std::string_view name) {
    Command command{.name = std::string(name),
                    .run = &run_command_method<Owner, Method, Returned, std::remove_cvref_t<Parameters>...>};
    ((command.parameters += " " + CommandParameter<std::remove_cvref_t<Parameters>>::name()), ...);
    command.parameters.erase(0, 1);
    return command;
}

/// The second argument is `Method` again, from which these two deduce its signature.
template <class Owner, auto Method, class Returned, class Class, class... Parameters>
Command describe_command(std::string_view name, Returned (Class::*)(Parameters...)) {
    return make_command<Owner, Method, Returned, Parameters...>(name);
}

template <class Owner, auto Method, class Returned, class Class, class... Parameters>
Command describe_command(std::string_view name, Returned (Class::*)(Parameters...) const) {
    return make_command<Owner, Method, Returned, Parameters...>(name);
}

}  // namespace detail

}  // namespace sheaf
