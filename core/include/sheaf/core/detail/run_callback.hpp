#pragma once

#include <string_view>

namespace sheaf {

class Engine;
class Object;

namespace detail {

/// Logs and counts the exception that is being handled.
void report_exception(const Object& object, std::string_view callback);

/// Runs a game's code on behalf of `object`. An exception is reported, and ends that code and nothing else.
/// False if there was one.
template <class Action>
bool run_callback(const Object& object, std::string_view callback, const Action& action) {
    try {
        action();
        return true;
    } catch (...) {
        report_exception(object, callback);
        return false;
    }
}

/// For tests: throws the first exception that was reported since the last call, if any. A `std::exception` comes as a
/// `std::runtime_error` with the log's words; any other, such as a test framework's, as itself.
void rethrow_reported(Engine& engine);

}  // namespace detail
}  // namespace sheaf
