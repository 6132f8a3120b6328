#pragma once

#include <sheaf/core/detail/input_step.hpp>
#include <sheaf/core/detail/rpc.hpp>

#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace sheaf {
namespace detail {

template <class Method>
struct StepTraits {
    static_assert(sizeof(Method) == 0, "a step is `void method(const Input&, const sheaf::Step&)`");
};
template <class Class, class Parameter, bool NoExcept>
struct StepTraits<void (Class::*)(const Parameter&, const Step&) noexcept(NoExcept)> {
    using Input = Parameter;
};

/// The unreliable server RPC that carries the inputs of `Method`.
template <class Owner, auto Method>
struct InputCall {
    using Input = typename StepTraits<decltype(Method)>::Input;
    /// The epoch, the first input's number, and each input with its view.
    using Arguments = std::tuple<std::uint8_t, std::uint32_t, std::vector<std::pair<std::uint16_t, Input>>>;

    static Rpc rpc(std::string_view name) {
        Rpc described;
        described.name = name;
        described.method = &typeid(MemberTag<Method>*);
        described.type = &value_type_of<Arguments>;
        described.run = &receive;
        described.validate = [](Object& /*object*/, const void* arguments) { return has_valid_count(arguments); };
        return described;
    }
    static InputStep step() {
        return {&typeid(MemberTag<Method>), &typeid(Input), []() -> AnyInput { return std::make_shared<Input>(); },
                [](Object& object, const void* input, const Step& step) {
                    (static_cast<Owner&>(object).*Method)(*static_cast<const Input*>(input), step);
                },
                &send};
    }

    static const auto& inputs_of(const void* arguments) {
        return std::get<2>(*static_cast<const Arguments*>(arguments));
    }
    static bool has_valid_count(const void* arguments) { return inputs_of(arguments).size() <= inputs_per_call; }

    static void send(Object& object, std::uint8_t epoch, std::span<const StampedInput> inputs) {
        Arguments arguments{epoch, inputs.front().number, {}};
        for (const StampedInput& each : inputs)
            std::get<2>(arguments).emplace_back(each.view, *static_cast<const Input*>(each.value.get()));
        dispatch_call(object, typeid(MemberTag<Method>*), &arguments, nullptr);
    }
    static void receive(Object& object, const void* arguments) {
        const auto& [epoch, first, inputs] = *static_cast<const Arguments*>(arguments);
        std::uint32_t number = first;
        for (const auto& [view, input] : inputs)
            receive_input(object, epoch, {number++, view, std::make_shared<Input>(input)});
    }
};

}  // namespace detail

/// Options for the input that `ClassBuilder::input` just listed. Use it within that statement.
template <class Owner, auto Method>
class InputBuilder {
public:
    explicit InputBuilder(detail::Rpc& rpc) : rpc_(rpc) {}

    /// A client's input is refused, like an invalid call, unless `bool validator(const Input&)` returns true.
    template <auto Validator>
    InputBuilder& validate() {
        rpc_.validate = [](Object& object, const void* arguments) {
            using Call = detail::InputCall<Owner, Method>;
            if (!Call::has_valid_count(arguments)) return false;
            for (const auto& each : Call::inputs_of(arguments)) {
                if (!(static_cast<Owner&>(object).*Validator)(each.second)) return false;
            }
            return true;
        };
        return *this;
    }

private:
    detail::Rpc& rpc_;
};

}  // namespace sheaf
