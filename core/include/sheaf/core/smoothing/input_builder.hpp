#pragma once

#include <sheaf/core/detail/input_step.hpp>
#include <sheaf/core/detail/property_traits.hpp>
#include <sheaf/core/detail/rpc.hpp>

#include <optional>
#include <string>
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

template <class Owner, auto Method>
ObjectStep object_step() {
    if constexpr (std::is_invocable_v<decltype(Method), Owner&, const Step&>) {
        return {nullptr, [](Object& object, const void* /*input*/, const Step& step) {
                    (static_cast<Owner&>(object).*Method)(step);
                }};
    } else {
        using Input = typename StepTraits<decltype(Method)>::Input;
        return {&typeid(Input), [](Object& object, const void* input, const Step& step) {
                    (static_cast<Owner&>(object).*Method)(*static_cast<const Input*>(input), step);
                }};
    }
}

/// The unreliable RPCs that carry the inputs of `Method`: to the server, and on to the clients that predict the actor.
template <class Owner, auto Method>
struct InputCall {
    using Input = typename StepTraits<decltype(Method)>::Input;

    /// How far the view has moved beyond one tick, and the input with `has_press`, unless it is a repeat.
    using Entry = std::tuple<std::int16_t, std::optional<std::tuple<Input, bool>>>;
    /// The epoch, the first input's number, the view before it, and the inputs.
    using Arguments = std::tuple<std::uint8_t, std::uint32_t, std::uint16_t, std::vector<Entry>>;
    using Validator = bool (*)(Object&, const Input&);

    static Rpc rpc(std::string_view name) {
        Rpc described;
        described.name = name;
        described.method = &typeid(MemberTag<Method>*);
        described.type = &value_type_of<Arguments>;
        described.run = [](Object& object, const void* arguments) { receive(object, arguments, nullptr); };
        described.validate = [](Object& object, const void* arguments) { return validate(object, arguments, nullptr); };
        return described;
    }
    static InputStep step() {
        return {&typeid(MemberTag<Method>),
                &typeid(Input),
                &make,
                object_step<Owner, Method>().run,
                &send,
                &value_type_of<Input>,
                &with_guess,
                &typeid(MemberTag<Method>**)};
    }
    static Rpc guess_rpc(std::string_view name) {
        return {.name = std::string(name) + ":guess",
                .kind = RpcKind::client,
                .method = &typeid(MemberTag<Method>**),
                .type = &value_type_of<std::tuple<Input>>,
                .run = [](Object& object, const void* arguments) {
                    receive_guess(object, make(&std::get<0>(*static_cast<const std::tuple<Input>*>(arguments))));
                }};
    }

    static std::shared_ptr<void> make(const void* original) {
        return original != nullptr ? std::make_shared<Input>(*static_cast<const Input*>(original))
                                   : std::make_shared<Input>();
    }
    static void with_guess(const void* input, FunctionRef<void(const void*)> use) {
        const std::tuple<Input> arguments(*static_cast<const Input*>(input));
        use(&arguments);
    }

    static void send(Object& object, std::uint8_t epoch, std::span<const StampedInput> inputs) {
        auto view = static_cast<std::uint16_t>(inputs.front().view - view_stamps_per_tick);
        Arguments arguments{epoch, inputs.front().number, view, {}};
        for (const StampedInput& each : inputs) {
            auto& [view_step, value] = std::get<3>(arguments).emplace_back();
            view_step = static_cast<std::int16_t>(each.view - std::exchange(view, each.view) - view_stamps_per_tick);
            if (!each.is_repeat || &each == inputs.data())
                value.emplace(*static_cast<const Input*>(each.value.get()), each.has_press);
        }
        dispatch_call(object, typeid(MemberTag<Method>*), &arguments, nullptr);
    }
    /// Those that `is_valid` dislikes become the default input.
    static void receive(Object& object, const void* arguments, Validator is_valid) {
        const auto& [epoch, first, view, entries] = *static_cast<const Arguments*>(arguments);
        StampedInput next{first, view, nullptr};
        for (const auto& [view_step, value] : entries) {
            next.view = static_cast<std::uint16_t>(next.view + view_stamps_per_tick + view_step);
            next.is_repeat = !value;
            if (value) {
                const auto& [input, has_press] = *value;
                next.value = is_valid == nullptr || is_valid(object, input) ? make(&input) : nullptr;
                next.has_press = has_press;
            }
            receive_input(object, epoch, next);
            ++next.number;
        }
    }
    /// If it refuses a call for its inputs, it still receives those.
    static bool validate(Object& object, const void* arguments, Validator is_valid) {
        const std::vector<Entry>& entries = std::get<3>(*static_cast<const Arguments*>(arguments));
        if (entries.size() > inputs_per_call) return false;
        for (const auto& [view_step, value] : entries) {
            if (is_valid == nullptr || !value || is_valid(object, std::get<0>(*value))) continue;
            // The client repeats an input until it is taken, so a refused one would else hold up all that follow.
            receive(object, arguments, is_valid);
            return false;
        }
        return true;
    }
};

}  // namespace detail

/// Options for the input that `ClassBuilder::input` just listed. Use it within that statement.
template <class Owner, auto Method>
class InputBuilder {
public:
    explicit InputBuilder(detail::Rpc& rpc) : rpc_(rpc) {}

    /// Unless `bool validator(const Input&)` returns true, a client's input counts as a refused call, and the step gets
    /// the default input in its place.
    template <auto Validator>
    InputBuilder& validate() {
        rpc_.validate = [](Object& object, const void* arguments) {
            using Call = detail::InputCall<Owner, Method>;
            return Call::validate(object, arguments, [](Object& owner, const typename Call::Input& input) -> bool {
                return (static_cast<Owner&>(owner).*Validator)(input);
            });
        };
        return *this;
    }

private:
    detail::Rpc& rpc_;
};

}  // namespace sheaf
