#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/detail/property_traits.hpp>
#include <sheaf/core/detail/rpc.hpp>
#include <sheaf/core/object/signal.hpp>

#include <memory>
#include <optional>
#include <string>
#include <tuple>

namespace sheaf::detail {

/// What a request's handle and the engine share. It does not depend on the type of the result.
class SHEAF_CORE_API RequestState {
public:
    RequestState() = default;
    RequestState(const RequestState&) = delete;
    RequestState& operator=(const RequestState&) = delete;
    virtual ~RequestState() = default;

    /// One of these two is called, once. `answer` points to an `AnswerOf`, which this moves from.
    virtual void set_answer(void* answer) = 0;
    virtual void set_error(const std::string& error) = 0;

    /// Runs each callback that has not run yet.
    void deliver();
    [[nodiscard]] bool is_delivered() const { return is_delivered_; }
    /// Takes ownership. After the delivery, the callback runs at once.
    Subscription add(const Object* listener, Callback* callback);

private:
    virtual void run(Callback& callback) = 0;

    CallbackList callbacks_;
    bool is_delivered_ = false;
};

/// The request's id, its result if it has one, and else its error.
template <class T>
using AnswerOf = std::tuple<std::uint64_t, std::optional<std::conditional_t<std::is_void_v<T>, bool, T>>, std::string>;

template <class T>
class TypedRequestState final : public RequestState {
public:
    using Handler = TypedCallback<const Result<T>&>;

    void set_answer(void* answer) override {
        auto& [id, value, error] = *static_cast<AnswerOf<T>*>(answer);
        if (!value)
            set_error(error);
        else if constexpr (std::is_void_v<T>)
            result.emplace();
        else
            result.emplace(std::move(*value));
    }
    void set_error(const std::string& error) override { result.emplace(Error{error}); }

    std::optional<Result<T>> result;

private:
    void run(Callback& callback) override {
        if (result) static_cast<Handler&>(callback).function(*result);
    }
};

template <class Method>
struct RequestTraits {
    static_assert(sizeof(Method) == 0, "a request is a member function that returns sheaf::Result<T>");
};

template <class T, class Class, bool NoExcept, class... Parameters>
struct RequestTraits<Result<T> (Class::*)(Parameters...) noexcept(NoExcept)>
    : MethodTraits<void (Class::*)(Parameters...)> {
    using Value = T;
};

template <class T, class Class, bool NoExcept, class... Parameters>
struct RequestTraits<Result<T> (Class::*)(Parameters...) const noexcept(NoExcept)>
    : RequestTraits<Result<T> (Class::*)(Parameters...)> {};

/// Sends the request, or runs it if this side is the authority. Its answer is delivered at a later safe point.
SHEAF_CORE_API void dispatch_request(Object& object, const std::type_info& method, const void* arguments,
                                     std::shared_ptr<RequestState> state);
/// On a client: an answer has come. `method` identifies the RPC that carried it.
SHEAF_CORE_API void receive_answer(Object& object, const std::type_info& method, std::uint64_t id, void* answer);

/// The two RPCs of a request.
template <class Owner, auto Method>
struct RequestCalls {
    using Traits = RequestTraits<decltype(Method)>;
    using Arguments = typename Traits::Arguments;
    using Answer = AnswerOf<typename Traits::Value>;

    static Rpc request(std::string_view name) {
        static constexpr RequestOperations operations{&run, &set_error, &set_id};
        return {.name = std::string(name),
                .reliable = true,
                .method = &typeid(MemberTag<Method>),
                .type = &value_type_of<Arguments>,
                .request = &operations};
    }
    static Rpc answer(std::string_view name) {
        return {.name = std::string(name) + ":answer",
                .kind = RpcKind::client,
                .reliable = true,
                .method = &typeid(MemberTag<Method>*),
                .type = &value_type_of<Answer>,
                .run = &receive};
    }

    static void run(Object& object, const void* arguments, void* answer) {
        auto result = invoke_with<Owner, Method, Arguments>(object, arguments);
        auto& value = std::get<1>(*static_cast<Answer*>(answer));
        if (!result)
            set_error(answer, result.error());
        else if constexpr (std::is_void_v<typename Traits::Value>)
            value = true;
        else
            value = std::move(*result);
    }
    static void set_error(void* answer, const std::string& error) {
        std::get<1>(*static_cast<Answer*>(answer)).reset();
        std::get<2>(*static_cast<Answer*>(answer)) = error;
    }
    static void set_id(void* answer, std::uint64_t id) { std::get<0>(*static_cast<Answer*>(answer)) = id; }
    static void receive(Object& object, const void* arguments) {
        // The arguments were decoded for this call alone, and the result may not be copyable.
        auto* answer = static_cast<Answer*>(const_cast<void*>(arguments));
        receive_answer(object, typeid(MemberTag<Method>*), std::get<0>(*answer), answer);
    }
};

}  // namespace sheaf::detail
