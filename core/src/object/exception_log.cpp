#include "object/exception_log.hpp"

#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/test_hooks.hpp>

#include <fmt/format.h>

#include <stdexcept>

namespace sheaf::detail {
namespace {

constexpr unsigned most_lines_of_a_kind = 5;
/// Messages are truncated, since one may quote a peer's input.
constexpr std::size_t most_message_bytes = 2048;

}  // namespace

void ExceptionLog::report(const Object& object, std::string_view callback) {
    try {
        throw;
    } catch (const std::exception& error) {
        last_message_ = std::string_view(error.what()).substr(0, most_message_bytes);
    } catch (...) {
        last_message_ = "something that is no std::exception";
        if (!first_line_) first_foreign_ = std::current_exception();
    }
    ++count_;
    const std::string line = fmt::format("{}: {} threw: {}", object.path(), callback, last_message_);
    if (!first_line_) first_line_ = line;
    if (EngineObserver* observer = object.engine().parts().observer) observer->on_exception(object, callback, line);

    Kind& kind = kinds_[{object.type().class_name(), std::string(callback)}];
    if (++kind.count == kind.next_milestone) {
        kind.next_milestone *= 10;
        object.log().error(fmt::format("{} ({} times so far in this class)", line, kind.count));
    } else if (kind.lines < most_lines_of_a_kind && line != kind.last_line) {
        ++kind.lines;
        kind.last_line = line;
        object.log().error(line);
    }
}

void ExceptionLog::rethrow_first() {
    const std::optional<std::string> line = std::exchange(first_line_, std::nullopt);
    if (first_foreign_) std::rethrow_exception(std::exchange(first_foreign_, nullptr));
    if (line) throw std::runtime_error(printable(*line));
}

CallbackScope::CallbackScope(const Object& object) : depth_(object.engine().parts().callback_depth) {
    ++depth_;
    if (Profiler& profiler = object.engine().parts().profiler; profiler.is_on()) [[unlikely]] {
        profiler.enter(object);
        profiler_ = &profiler;
    }
}

void CallbackScope::stop_profiling() const {
    profiler_->leave();
}

void require_safe_point(const Engine& engine, std::string_view action) {
    const EngineParts& parts = engine.parts();
    if (parts.in_tick || parts.callback_depth > 0)
        raise<std::logic_error>("cannot {} from inside a tick or a callback, or while a level opens", action);
}

void report_exception(const Object& object, std::string_view callback) {
    object.engine().parts().exceptions.report(object, callback);
}

void rethrow_reported(Engine& engine) {
    engine.parts().exceptions.rethrow_first();
}

}  // namespace sheaf::detail
