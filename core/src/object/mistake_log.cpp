#include "object/mistake_log.hpp"

#include "world/engine_parts.hpp"

#include <stdexcept>

namespace sheaf::detail {

void MistakeLog::report(const std::string& subject, const std::string& problem) {
    const std::string line = subject + ": " + problem;
    if (!reported_.insert(line).second) return;
    if (!engine_.options().strict) return engine_.log().warn(line);
    engine_.parts().exceptions.keep_for_tests(line);
    engine_.fail(line);
}

void MistakeLog::report_at_load(const std::string& subject, const std::string& problem) {
    if (engine_.options().strict) throw std::invalid_argument(subject + ": " + problem);
    report(subject, problem);
}

}  // namespace sheaf::detail
