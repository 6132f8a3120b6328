#pragma once

#include <sheaf/core/object/object.hpp>

#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace sheaf::detail {

/// Counts the exceptions that callbacks throw, and rate-limits their log lines.
class ExceptionLog {
public:
    /// Call it while the exception is being handled.
    void report(const Object& object, std::string_view callback);
    void rethrow_first();
    /// Makes `rethrow_first` throw that line, unless an exception came before it.
    void keep_for_tests(const std::string& line) {
        if (!first_line_) first_line_ = line;
    }
    /// Call before unloading a module, since the stored exception's destructor may be in its code.
    void drop_kept_exception() { first_foreign_ = nullptr; }

    std::uint64_t count() const { return count_; }
    /// The message of the latest exception.
    const std::string& last_message() const { return last_message_; }

private:
    /// The exceptions from one callback of one class.
    struct Kind {
        std::uint64_t count = 0;
        std::uint64_t next_milestone = 10;
        unsigned lines = 0;
        std::string last_line;
    };

    std::map<std::pair<std::string, std::string>, Kind> kinds_;
    std::uint64_t count_ = 0;
    std::string last_message_;
    std::optional<std::string> first_line_;
    std::exception_ptr first_foreign_;  ///< The first exception, if it was not a `std::exception`.
};

}  // namespace sheaf::detail
