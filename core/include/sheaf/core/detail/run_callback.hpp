#pragma once

#include <string_view>

namespace sheaf {

class Engine;
class Object;

namespace detail {

/// Logs and counts the exception that is being handled.
void report_exception(const Object& object, std::string_view callback);

/// Marks a stretch in which a game's code is on the stack. Until the outermost one ends, the engine frees nothing.
class CallbackScope {
public:
    explicit CallbackScope(const Object& object);
    CallbackScope(const CallbackScope&) = delete;
    CallbackScope& operator=(const CallbackScope&) = delete;
    ~CallbackScope() { --depth_; }

private:
    unsigned& depth_;
};

/// Throws `std::logic_error`, saying "cannot `action`", inside a tick or a callback. It guards all that frees objects.
void require_safe_point(const Engine& engine, std::string_view action);

/// Runs a game's code on behalf of `object`. An exception is reported, and ends that code and nothing else.
/// False if there was one.
template <class Action>
bool run_callback(const Object& object, std::string_view callback, const Action& action) {
    const CallbackScope scope(object);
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
