#pragma once

#include <sheaf/core/detail/anchor.hpp>
#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/export.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace sheaf {
class Subscription;

namespace detail {

/// The part of a subscription or timer that does not depend on the callback's signature.
struct SHEAF_CORE_API Callback {
    virtual ~Callback() = default;

    AnchorPtr listener;                 ///< Empty if the callback is bound to no object.
    std::uint32_t init_generation = 0;  ///< If not zero, it expires when the listener's generation changes.
    bool cancelled = false;

    /// Sets the listener. If that is an initialised subsystem, the callback expires when it is uninitialised.
    void set_listener(const Object* object);
    bool is_live() const;
};

template <class... Args>
struct TypedCallback : Callback {
    std::function<void(Args...)> function;
};

/// Callbacks in order of subscription. One may be added or cancelled during a visit; a new one waits for the next
/// visit.
class SHEAF_CORE_API CallbackList {
public:
    /// Takes ownership. A smart pointer here would be instantiated again for every signal type in a game.
    Subscription add(const Object* listener, Callback* callback);
    void visit(FunctionRef<void(Callback&)> visitor);
    bool empty() const { return callbacks_.empty(); }

private:
    void prune();

    std::vector<std::shared_ptr<Callback>> callbacks_;
    unsigned visits_in_progress_ = 0;
};

}  // namespace detail

/// A handle to a subscription or a timer. Destroying the handle does not cancel it. It may outlive its source.
class SHEAF_CORE_API Subscription {
public:
    Subscription() = default;
    explicit Subscription(std::weak_ptr<detail::Callback> callback) : callback_(std::move(callback)) {}

    /// Ensures that the callback never runs again. Calling it again does nothing.
    void cancel();
    /// Whether the callback can still run.
    bool is_active() const;

private:
    std::weak_ptr<detail::Callback> callback_;
};

/// A subscription that ends with this handle, for listeners that are not objects, such as a UI.
class [[nodiscard]] ScopedSubscription {
public:
    ScopedSubscription() = default;
    explicit ScopedSubscription(Subscription subscription) : subscription_(std::move(subscription)) {}
    ScopedSubscription(ScopedSubscription&&) noexcept = default;
    SHEAF_CORE_API ScopedSubscription& operator=(ScopedSubscription&& other) noexcept;
    ScopedSubscription(const ScopedSubscription&) = delete;
    ScopedSubscription& operator=(const ScopedSubscription&) = delete;
    ~ScopedSubscription() { cancel(); }

    void cancel() { subscription_.cancel(); }
    bool is_active() const { return subscription_.is_active(); }

private:
    Subscription subscription_;
};

/// An event. Subscribers run in order of subscription, even if one throws. An exception from a handler that has a
/// listener is logged with the listener's path. Any other is rethrown by `emit` after all handlers have run.
template <class... Args>
class Signal {
public:
    using Handler = std::function<void(Args...)>;

    /// Runs `handler` until `listener` ends play, is uninitialised or is destroyed.
    Subscription subscribe(const Object& listener, Handler handler) { return add(&listener, std::move(handler)); }
    /// Runs `handler` for as long as the result lives.
    ScopedSubscription subscribe(Handler handler) { return ScopedSubscription(add(nullptr, std::move(handler))); }

    /// Runs the subscribers now. One that subscribes during the call is first run by the next `emit`.
    void emit(Args... args) {
        if (callbacks_.empty()) return;
        callbacks_.visit([&](detail::Callback& callback) { static_cast<Typed&>(callback).function(args...); });
    }

private:
    using Typed = detail::TypedCallback<Args...>;

    Subscription add(const Object* listener, Handler handler) {
        auto* callback = new Typed;
        callback->function.swap(handler);
        return callbacks_.add(listener, callback);
    }

    detail::CallbackList callbacks_;
};

}  // namespace sheaf
