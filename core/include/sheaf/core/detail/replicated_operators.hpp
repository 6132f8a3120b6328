#pragma once

#include <type_traits>

namespace sheaf {

template <class T>
class Replicated;

namespace detail {

template <class T>
const T& unwrapped(const T& value) {
    return value;  // NOLINT(bugprone-return-const-ref-from-parameter): used within one expression
}
template <class T>
const T& unwrapped(const Replicated<T>& property) {
    return property.get();
}

/// Computes in the type that the built-in operator would use, so that `health *= 0.5` halves an integer.
template <class Number, class Other, class Operation>
auto compute(Number number, const Other& other, Operation operation) {
    using Common = decltype(number + unwrapped(other));
    return operation(static_cast<Common>(number), static_cast<Common>(unwrapped(other)));
}

template <class T>
inline constexpr bool wraps_class = false;
template <class T>
inline constexpr bool wraps_class<Replicated<T>> = std::is_class_v<T>;

/// The operators of vectors and strings are templates, so they do not consider `Replicated`'s implicit conversion.
template <class Left, class Right>
concept NeedsUnwrapping = wraps_class<Left> || wraps_class<Right>;

}  // namespace detail

template <class Left, class Right>
    requires detail::NeedsUnwrapping<Left, Right>
auto operator+(const Left& left, const Right& right) {
    return detail::unwrapped(left) + detail::unwrapped(right);
}

template <class Left, class Right>
    requires detail::NeedsUnwrapping<Left, Right>
auto operator-(const Left& left, const Right& right) {
    return detail::unwrapped(left) - detail::unwrapped(right);
}

template <class Left, class Right>
    requires detail::NeedsUnwrapping<Left, Right>
auto operator*(const Left& left, const Right& right) {
    return detail::unwrapped(left) * detail::unwrapped(right);
}

template <class Left, class Right>
    requires detail::NeedsUnwrapping<Left, Right>
auto operator/(const Left& left, const Right& right) {
    return detail::unwrapped(left) / detail::unwrapped(right);
}

}  // namespace sheaf
