#pragma once

#include <type_traits>
#include <utility>

namespace sheaf::detail {

template <class Signature>
class FunctionRef;

/// A non-owning reference to a callable. Use it only as a parameter, since it does not extend the callable's life.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
public:
    template <class Callable>
        requires(!std::is_same_v<Callable, FunctionRef> && std::is_invocable_v<const Callable&, Args...>)
    FunctionRef(const Callable& callable)
        : callable_(&callable), call_([](const void* erased, Args... args) -> Result {
              return (*static_cast<const Callable*>(erased))(std::forward<Args>(args)...);
          }) {}

    Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

private:
    const void* callable_;
    Result (*call_)(const void*, Args...);
};

}  // namespace sheaf::detail
