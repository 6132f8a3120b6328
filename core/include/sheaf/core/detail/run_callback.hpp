#pragma once

#include <sheaf/core/export.hpp>

#include <string_view>

namespace sheaf {

class Engine;
class Object;

namespace detail {

class Profiler;

/// Logs and counts the exception that is being handled.
SHEAF_CORE_API void report_exception(const Object& object, std::string_view callback);

/// Open while a game's code is on the stack. The engine frees no object until the outermost scope has closed.
class SHEAF_CORE_API CallbackScope {
public:
    explicit CallbackScope(const Object& object);
    CallbackScope(const CallbackScope&) = delete;
    CallbackScope& operator=(const CallbackScope&) = delete;
    ~CallbackScope() {
        --depth_;
        if (profiler_ != nullptr) stop_profiling();
    }

private:
    void stop_profiling() const;

    unsigned& depth_;
    Profiler* profiler_ = nullptr;  ///< Set if it was on when the scope opened.
};

/// Call this before anything that frees objects. Inside a tick or a callback it throws `std::logic_error`, with a
/// message that begins "cannot `action`".
SHEAF_CORE_API void require_safe_point(const Engine& engine, std::string_view action);

/// Runs a game's code on behalf of `object`. An exception is caught and reported, and the result is then false.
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

/// For tests: throws the first exception that was reported since the last call, if any. A `std::exception` becomes a
/// `std::runtime_error` with the logged message. Any other, such as a test framework's, is rethrown as it is.
SHEAF_CORE_API void rethrow_reported(Engine& engine);

}  // namespace detail
}  // namespace sheaf
