#pragma once

#include <set>
#include <string>

namespace sheaf {

class Engine;

namespace detail {

/// Warns once of each gameplay mistake that would otherwise go unnoticed. With `EngineOptions::strict` it is an error.
class MistakeLog {
public:
    explicit MistakeLog(Engine& engine) : engine_(engine) {}

    /// `subject` names the class and the member, and `problem` says what is wrong and what to do. A strict engine
    /// fails.
    void report(const std::string& subject, const std::string& problem);
    /// The same while a module loads. A strict engine throws `std::invalid_argument`.
    void report_at_load(const std::string& subject, const std::string& problem);

private:
    Engine& engine_;
    std::set<std::string> reported_;
};

}  // namespace detail

}  // namespace sheaf
