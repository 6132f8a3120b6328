#pragma once

#include "html/page_text.hpp"
#include "html/trace_ends.hpp"
#include "html/trace_excerpt.hpp"

#include <sheaf/core/base/result.hpp>

#include <string>
#include <string_view>

namespace sheaf::trace {

/// Turns a trace that is still growing into the page's data, piece by piece. It is not thread-safe.
class PageFeed {
public:
    /// `name` is what the page and the errors call the trace.
    explicit PageFeed(std::string name);

    /// The first call takes a trace from its header on, and gives data for the page's `replaceTraces`. Each later call
    /// takes the whole lines that follow, and gives data for `extendTrace`. A damaged line is skipped. It is an error
    /// if the text is no trace.
    Result<std::string> take(std::string_view records);

private:
    PageSink sink();

    std::string name_;
    std::string header_;  ///< The trace's first line, which the reader of each later piece needs.
    std::string data_;
    TraceExcerpt excerpt_;
    TraceEnds ends_;
};

/// The page's data for a whole trace.
Result<std::string> page_data(std::string_view trace, std::string name);

}  // namespace sheaf::trace
