#pragma once

#include <sheaf/core/detail/property_traits.hpp>
#include <sheaf/core/export.hpp>

#include <cassert>
#include <cstdint>
#include <iterator>
#include <string>
#include <tuple>
#include <type_traits>
#include <typeinfo>

namespace sheaf {

class Connection;

/// The outcome of making a remote call.
enum class CallResult : std::uint8_t {
    queued,   ///< It is on its way, or has already run here.
    full,     ///< A queue, or a client's rate, is at its limit. Nothing was sent or run; try again later.
    refused,  ///< This side may not make that call, or nobody could receive it. The log says why.
};

namespace detail {

enum class RpcKind : std::uint8_t { server, client, multicast };

/// What a request has beyond a server RPC. `answer` points to the arguments of its `Rpc::answer`.
struct RequestOperations {
    /// Runs the handler, and puts its result into the answer.
    void (*run)(Object&, const void* arguments, void* answer);
    void (*set_error)(void* answer, const std::string& error);
    void (*set_id)(void* answer, std::uint64_t id);
};

/// One described remote call. `arguments` always points to the tuple that `type` describes.
struct Rpc {
    std::string name;
    RpcKind kind = RpcKind::server;
    bool reliable = false;
    bool open_to_all = false;
    bool at_view_time = false;
    const std::type_info* method = nullptr;
    const ValueType* type = nullptr;
    void (*run)(Object&, const void* arguments) = nullptr;
    bool (*validate)(Object&, const void* arguments) = nullptr;
    const RequestOperations* request = nullptr;  ///< Null unless it is a request.

    /// The reliable client RPC that carries a request's answers. It is the next in its class's list.
    [[nodiscard]] const Rpc& answer() const {
        assert(request != nullptr);
        return *std::next(this);
    }
};

template <class Method>
struct MethodTraits {
    static_assert(sizeof(Method) == 0,
                  "an RPC is a non-const member function that returns void; one that returns a Result is a request");
};

template <class Class, bool NoExcept, class... Parameters>
struct MethodTraits<void (Class::*)(Parameters...) noexcept(NoExcept)> {
    static_assert(((!std::is_reference_v<Parameters> || std::is_const_v<std::remove_reference_t<Parameters>>) && ...),
                  "an RPC takes its arguments by value or by const reference");
    static_assert((!std::is_pointer_v<Parameters> && ...), "an RPC takes objects as Ref<T>, not as pointers");
    using Owner = Class;
    using Arguments = std::tuple<std::remove_cvref_t<Parameters>...>;
};

template <auto Method>
using ArgumentsOf = typename MethodTraits<decltype(Method)>::Arguments;

template <class Owner, auto Method, class Arguments>
auto invoke_with(Object& object, const void* arguments) {
    return std::apply([&](const auto&... each) { return (static_cast<Owner&>(object).*Method)(each...); },
                      *static_cast<const Arguments*>(arguments));
}

/// Routes a call by its kind and this side's role. `target` is null unless the caller chose a connection.
SHEAF_CORE_API CallResult dispatch_call(Object& object, const std::type_info& method, const void* arguments,
                                        Connection* target);

/// Runs the method locally, through `run_callback`.
SHEAF_CORE_API void run_call(Object& object, const Rpc& rpc, const void* arguments);
/// Validates and runs a server RPC, with `Object::caller` set. Returns false if its validator refuses or throws.
/// For a request it fills `answer`, whatever happens.
SHEAF_CORE_API bool run_server_call(Object& object, const Rpc& rpc, const void* arguments, Connection* caller,
                                    void* answer = nullptr);

}  // namespace detail
}  // namespace sheaf
