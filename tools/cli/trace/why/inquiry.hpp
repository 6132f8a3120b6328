#pragma once

#include "read/input_file.hpp"
#include "terminal.hpp"
#include "why/answer.hpp"
#include "why/timeline.hpp"
#include "why/verdict.hpp"

#include <sheaf/core/base/net_guid.hpp>

#include <cstdint>
#include <span>
#include <string>

namespace sheaf::trace {

/// All that `why` has found. Its texts are unescaped.
struct Explanation {
    std::string path;  ///< Empty if the question is about a class.
    NetGuid guid{};
    std::string class_name{};
    std::string property{};
    std::string rpc{};
    std::string client{};
    std::uint32_t connection = 0;
    Timeline timeline{};
    Verdict verdict{};
};

/// Reads each trace more than once. It tells the terminal what is wrong with them, and raises `code` for that. An error
/// says what is wrong with the question, or with the choice of traces.
Result<Explanation> explain(std::span<const TraceSource> traces, const WhyQuery& query, Terminal& terminal,
                            ExitCode& code);

void print_explanation(const Explanation& explanation, bool as_json, Terminal& terminal);

}  // namespace sheaf::trace
