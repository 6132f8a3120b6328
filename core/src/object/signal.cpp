#include "base/prune_if_full.hpp"
#include "base/scope_exit.hpp"
#include "object/lasting_callbacks.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/run_callback.hpp>

#include <exception>
#include <optional>

namespace sheaf {
namespace detail {

bool Callback::is_live() const {
    if (cancelled) return false;
    if (listener.get() == nullptr) return true;
    if (listener.object() == nullptr) return false;
    const Object& object = *listener.object();
    if (Lifecycle::stage(object) >= LifeStage::stopped || NetView(object).is_class_default()) return false;
    return init_generation == 0 || init_generation == Lifecycle::init_generation(object);
}

void Callback::set_listener(const Object* object) {
    listener = AnchorPtr::of(object);
    const std::uint32_t current = object == nullptr ? 0 : Lifecycle::init_generation(*object);
    if (current % 2 == 1) init_generation = current;
}

Subscription CallbackList::add(const Object* listener, Callback* callback) {
    std::shared_ptr<Callback> owned(callback);
    callback->set_listener(listener);
    LastingCallbacks::note(owned);
    prune_if_full(callbacks_, [&] { prune(); });
    return Subscription(callbacks_.emplace_back(std::move(owned)));
}

void CallbackList::visit(FunctionRef<void(Callback&)> visitor) {
    ++visits_in_progress_;
    const ScopeExit finish([this] {
        --visits_in_progress_;
        prune();
    });
    std::exception_ptr unowned;
    // NOLINTNEXTLINE(modernize-loop-convert): it may grow meanwhile
    for (std::size_t i = 0, count = callbacks_.size(); i < count; ++i) {
        if (!callbacks_[i]->is_live()) continue;
        try {
            std::optional<CallbackScope> scope;
            if (const Object* listener = callbacks_[i]->listener.object()) scope.emplace(*listener);
            visitor(*callbacks_[i]);
        } catch (...) {
            if (const Object* listener = callbacks_[i]->listener.object())
                report_exception(*listener, "a signal handler");
            else if (!unowned)
                unowned = std::current_exception();
        }
    }
    if (unowned) std::rethrow_exception(unowned);
}

void CallbackList::prune() {
    if (visits_in_progress_ == 0) std::erase_if(callbacks_, [](const auto& callback) { return !callback->is_live(); });
}

}  // namespace detail

void Subscription::cancel() {
    if (const auto callback = callback_.lock()) callback->cancelled = true;
}

bool Subscription::is_active() const {
    const auto callback = callback_.lock();
    return callback && callback->is_live();
}

ScopedSubscription& ScopedSubscription::operator=(ScopedSubscription&& other) noexcept {
    if (this != &other) {
        cancel();
        subscription_ = std::move(other.subscription_);
    }
    return *this;
}

}  // namespace sheaf
