#pragma once

#include <sheaf/core/detail/built_in_quat.hpp>
#include <sheaf/core/detail/property_slot.hpp>
#include <sheaf/core/detail/replicated_operators.hpp>

#include <functional>
#include <string>
#include <type_traits>
#include <utility>

namespace sheaf {

/// A member that replicates once `describe` lists it. Reads are const; every write marks it for sending.
///
/// A client may write one too. That changes only its own copy, until the server next sends the property.
template <class T>
class Replicated : public detail::PropertySlot {
public:
    using ValueType = T;

    Replicated() : PropertySlot(kind()) {
        if constexpr (detail::BuiltInQuat<T>) value_.w = 1;
    }
    template <class Initial>
        requires(!std::is_base_of_v<PropertySlot, std::remove_cvref_t<Initial>> && std::is_convertible_v<Initial, T>)
    Replicated(Initial&& initial) : PropertySlot(kind()), value_(static_cast<T>(std::forward<Initial>(initial))) {}
    Replicated(T initial) : PropertySlot(kind()), value_(std::move(initial)) {}
    Replicated(const Replicated&) = default;
    ~Replicated() = default;

    /// Copies only the value. Each of the two stays bound to its own object.
    Replicated& operator=(const Replicated& other) {
        if (this != &other) edit() = other.value_;
        return *this;
    }
    template <class Other = T>
        requires(!std::is_same_v<Replicated, std::remove_cvref_t<Other>> && std::is_assignable_v<T&, Other>)
    Replicated& operator=(Other&& value) {  // NOLINT(misc-unconventional-assign-operator)
        if constexpr (std::is_arithmetic_v<T>)
            edit() = static_cast<T>(value);
        else
            edit() = std::forward<Other>(value);
        return *this;
    }

    const T& get() const { return value_; }
    operator const T&() const { return value_; }
    /// Whether a `Ref` has a target, or an optional a value.
    explicit operator bool() const
        requires(std::is_class_v<T> && std::is_constructible_v<bool, const T&>)
    {
        return static_cast<bool>(value_);
    }
    /// A `Ref`'s state.
    RefState state() const
        requires requires(const T& reference) { reference.anchor(); }
    {
        return value_.state();
    }
    const T& operator*() const { return value_; }
    /// Accesses the members of a struct, or those of the target of a `Ref` or an optional.
    decltype(auto) operator->() const {
        if constexpr (requires { value_.operator->(); })
            return (value_);
        else
            return &value_;
    }

    /// Marks the value dirty and returns it. Don't keep the reference past the tick: later writes would not be sent.
    T& edit() {
        mark_dirty();
        return value_;
    }

    /// The value to draw: interpolated between two updates, or predicted if this client owns the actor and predicts it.
    /// Throws `std::logic_error` unless the property is `interpolated()`.
    T smoothed() const {
        T value = value_;
        read_smoothed(&value);
        return value;
    }
    /// On the owning client, the value after all inputs that the server has yet to run. Elsewhere, the exact value.
    /// Throws `std::logic_error` unless the property is `predicted()`.
    T predicted() const {
        T value = value_;
        read_predicted(&value);
        return value;
    }
    /// For lag compensation: the value that the player saw when they gave the input that the server ran last.
    /// Throws `std::logic_error` on a client, and unless the property is `interpolated()`.
    T as_seen_by(const Connection& viewer) const {
        T value = value_;
        read_as_seen_by(viewer, &value);
        return value;
    }
    /// Assigns a value without interpolation: `smoothed` and `as_seen_by` jump to it.
    void teleport(T value) {
        edit() = std::move(value);
        note_teleport();
    }

    template <class Other = T>
    Replicated& operator+=(const Other& other) {
        if constexpr (std::is_arithmetic_v<T>)
            return *this = detail::compute(value_, other, std::plus());
        else
            return edit() += detail::unwrapped(other), *this;
    }
    template <class Other = T>
    Replicated& operator-=(const Other& other) {
        if constexpr (std::is_arithmetic_v<T>)
            return *this = detail::compute(value_, other, std::minus());
        else
            return edit() -= detail::unwrapped(other), *this;
    }
    template <class Other = T>
    Replicated& operator*=(const Other& other) {
        if constexpr (std::is_arithmetic_v<T>)
            return *this = detail::compute(value_, other, std::multiplies());
        else
            return edit() *= detail::unwrapped(other), *this;
    }
    template <class Other = T>
    Replicated& operator/=(const Other& other) {
        if constexpr (std::is_arithmetic_v<T>)
            return *this = detail::compute(value_, other, std::divides());
        else
            return edit() /= detail::unwrapped(other), *this;
    }
    Replicated& operator%=(const T& other) { return edit() %= other, *this; }
    Replicated& operator|=(const T& other) { return edit() |= other, *this; }
    Replicated& operator&=(const T& other) { return edit() &= other, *this; }
    Replicated& operator^=(const T& other) { return edit() ^= other, *this; }
    Replicated& operator++() { return ++edit(), *this; }
    Replicated& operator--() { return --edit(), *this; }
    T operator++(int) { return edit()++; }
    T operator--(int) { return edit()--; }

    /// Numbers and enums compare through the implicit conversion. Class types need this overload.
    template <class Other>
        requires(std::is_class_v<T> &&
                 requires(const T& value, const Other& other) { value == detail::unwrapped(other); })
    bool operator==(const Other& other) const {
        return value_ == detail::unwrapped(other);
    }

    /// Runs `handler` whenever an `on_rep` would, for as long as the result lives.
    ScopedSubscription subscribe(std::function<void(const T& previous)> handler) const {
        return change_signal().subscribe(erase(std::move(handler)));
    }
    /// The same, for as long as `listener` lives.
    Subscription subscribe(const Object& listener, std::function<void(const T& previous)> handler) const {
        return change_signal().subscribe(listener, erase(std::move(handler)));
    }

private:
    static constexpr const char* kind() {
        if constexpr (std::is_same_v<T, bool>)
            return "Replicated<bool>";
        else if constexpr (std::is_same_v<T, int>)
            return "Replicated<int>";
        else if constexpr (std::is_same_v<T, float>)
            return "Replicated<float>";
        else if constexpr (std::is_same_v<T, std::string>)
            return "Replicated<std::string>";
        else if constexpr (std::is_arithmetic_v<T>)
            return "Replicated number";
        else
            return "Replicated value";
    }

    static auto erase(std::function<void(const T&)> handler) {
        return [handler = std::move(handler)](const void* previous) { handler(*static_cast<const T*>(previous)); };
    }

    T value_{};
};

}  // namespace sheaf
