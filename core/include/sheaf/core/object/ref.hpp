#pragma once

#include <sheaf/core/detail/anchor.hpp>
#include <sheaf/core/export.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace sheaf {

template <class T>
T* cast(Object* object);

namespace detail {
[[noreturn]] SHEAF_CORE_API void throw_empty_ref(RefState state);
}

/// A weak reference to an object. It reads as null once the object has been destroyed.
///
/// It replicates, in properties, containers, structs and RPC arguments. On a client it is pending while its
/// target is not there, and every copy of it resolves when the target arrives.
template <class T>
class Ref {
public:
    Ref() = default;
    Ref(std::nullptr_t) {}
    Ref(T* object) : anchor_(detail::AnchorPtr::of(object)) {}
    Ref(T& object) : Ref(&object) {}
    template <class Derived>
        requires(!std::is_same_v<Derived, T> && std::is_convertible_v<Derived*, T*>)
    Ref(const Ref<Derived>& other) : anchor_(other.anchor()) {}
    explicit Ref(detail::AnchorPtr anchor) : anchor_(std::move(anchor)) {}

    /// The target, or null unless the state is `resolved`. The cast is checked, since a peer may send any object's id.
    T* get() const { return cast<T>(anchor_.object()); }
    RefState state() const { return anchor_.state(); }
    explicit operator bool() const { return get() != nullptr; }

    /// Throws `std::logic_error` where `get` would give null.
    T& operator*() const {
        T* object = get();
        if (object == nullptr) detail::throw_empty_ref(state());
        return *object;
    }
    T* operator->() const { return &**this; }

    /// Two pending references are equal if they wait for the same target.
    bool operator==(const Ref& other) const { return anchor_.same_target(other.anchor_); }
    bool operator==(const T* object) const { return get() == object; }
    bool operator==(std::nullptr_t) const { return get() == nullptr; }

    const detail::AnchorPtr& anchor() const { return anchor_; }

private:
    detail::AnchorPtr anchor_;
};

}  // namespace sheaf
