#pragma once

#include <sheaf/core/base/log.hpp>
#include <sheaf/core/object/object.hpp>

#include <exception>
#include <string>

namespace sheaf::detail {

/// Runs a callback that ends something. Teardown must finish, often inside a destructor, so an exception is logged.
template <class Action>
void run_in_teardown(const Object& object, const char* callback_name, const Action& action) {
    try {
        action();
    } catch (const std::exception& error) {
        object.log().error(object.path() + ": " + callback_name + " threw: " + error.what());
    }
}

}  // namespace sheaf::detail
