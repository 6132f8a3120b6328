#pragma once

#include <sheaf/core/detail/request.hpp>

#include <functional>
#include <memory>

namespace sheaf {

/// The answer to one request, which comes exactly once: the handler's result, or an `Error` that says why there is
/// none. Dropping this handle cancels nothing.
template <class T>
class PendingAnswer {
public:
    using Handler = std::function<void(const Result<T>&)>;

    explicit PendingAnswer(std::shared_ptr<detail::TypedRequestState<T>> state) : state_(std::move(state)) {}

    /// Runs `handler` with the answer, unless `listener` has ended by then. All that the request's handler changed, as
    /// far as this side may see it, is in place and has been notified. It runs at once only if `result` is already set.
    Subscription then(const Object& listener, Handler handler) const { return add(&listener, std::move(handler)); }
    /// The same for a listener that is not an object, for as long as the result lives.
    [[nodiscard]] ScopedSubscription then(Handler handler) const {
        return ScopedSubscription(add(nullptr, std::move(handler)));
    }

    /// Null until the answer has come.
    [[nodiscard]] const Result<T>* result() const {
        return state_->is_delivered() && state_->result ? &*state_->result : nullptr;
    }

private:
    Subscription add(const Object* listener, Handler handler) const {
        auto* callback = new typename detail::TypedRequestState<T>::Handler;
        callback->function.swap(handler);
        // The handler may run at once, and destroy this handle.
        const auto state = state_;
        return state->add(listener, callback);
    }

    std::shared_ptr<detail::TypedRequestState<T>> state_;
};

}  // namespace sheaf
