#pragma once

#include <sheaf/core/detail/request.hpp>
#include <sheaf/core/detail/rpc.hpp>

namespace sheaf {

/// Options for the RPC that `ClassBuilder` just listed. Use it within that statement.
template <class Owner, auto Method, detail::RpcKind Kind>
class RpcBuilder {
public:
    explicit RpcBuilder(detail::Rpc& rpc) : rpc_(rpc) {}

    /// A reliable call runs exactly once, in order with the actor's other reliable calls. Any other runs at most once.
    RpcBuilder& reliable(bool enabled = true) {
        rpc_.reliable = enabled;
        return *this;
    }

    /// Any client that sees the object may call it, not only the actor's owner.
    RpcBuilder& open_to_all(bool enabled = true) {
        static_assert(Kind == detail::RpcKind::server, "only a server RPC can be open to all");
        rpc_.open_to_all = enabled;
        return *this;
    }

    /// A client runs it when it draws the object as of the call's tick, which is a little after the call arrives. The
    /// actor's later reliable calls, and its end of play if it is destroyed, wait for it.
    RpcBuilder& at_view_time(bool enabled = true) {
        static_assert(Kind != detail::RpcKind::server, "only a call to clients can wait for the view time");
        rpc_.at_view_time = enabled;
        return *this;
    }
    /// The call is refused unless `bool validator(same parameters)` returns true.
    template <auto Validator>
    RpcBuilder& validate() {
        static_assert(Kind == detail::RpcKind::server, "only a server RPC has a validator");
        rpc_.validate = &detail::invoke_with<Owner, Validator, detail::ArgumentsOf<Method>>;
        return *this;
    }

private:
    detail::Rpc& rpc_;
};

/// Options for the request that `ClassBuilder` just listed. Use it within that statement.
template <class Owner, auto Method>
class RequestBuilder {
public:
    explicit RequestBuilder(detail::Rpc& rpc) : rpc_(rpc) {}

    /// Any client that sees the object may make it, not only the actor's owner.
    RequestBuilder& open_to_all(bool enabled = true) {
        rpc_.open_to_all = enabled;
        return *this;
    }

    /// The answer is an error unless `bool validator(same parameters)` returns true.
    template <auto Validator>
    RequestBuilder& validate() {
        rpc_.validate =
            &detail::invoke_with<Owner, Validator, typename detail::RequestTraits<decltype(Method)>::Arguments>;
        return *this;
    }

private:
    detail::Rpc& rpc_;
};

}  // namespace sheaf
