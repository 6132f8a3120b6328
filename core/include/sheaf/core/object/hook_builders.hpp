#pragma once

#include <sheaf/core/detail/class_info.hpp>

#include <string_view>

namespace sheaf {

/// Options for the console command that `ClassBuilder::command` just listed. Use it within that statement.
class CommandBuilder {
public:
    explicit CommandBuilder(detail::Command& command) : command_(command) {}

    /// One line for the console's `help`.
    CommandBuilder& help(std::string_view text) {
        command_.help = text;
        return *this;
    }

private:
    detail::Command& command_;
};

/// The conditions of the callback that `ClassBuilder::on_ready` just listed. Use it within that statement.
template <class Owner>
class ReadyBuilder {
public:
    explicit ReadyBuilder(detail::ReadyHook& hook) : hook_(hook) {}

    /// The callback waits until `bool condition() const` returns true. With several, all must hold at once.
    ///
    /// A condition is checked when the object begins, and after that only at the end of a tick or an update in which
    /// something happened: an object began, ended or moved, an owner changed, a reference resolved, or a property was
    /// written. Another actor's transform does not count, and neither does a plain member.
    template <auto Condition>
    ReadyBuilder& when() {
        static_assert(std::is_invocable_v<decltype(Condition), const Owner&>, "a condition is `bool method() const`");
        hook_.conditions.push_back(
            [](const Object& object) { return static_cast<bool>((static_cast<const Owner&>(object).*Condition)()); });
        return *this;
    }

private:
    detail::ReadyHook& hook_;
};

}  // namespace sheaf
