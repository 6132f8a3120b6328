#pragma once

#include <sheaf/core/base/value.hpp>

#include <functional>
#include <string>

namespace sheaf::trace {

/// Takes the records of the page's data, in order.
using PageSink = std::function<void(Value)>;

/// The inspector with no trace in it. Its Content-Security-Policy forbids every request.
std::string empty_page();

/// A record of the page's data as a line of JSON, with its newline. It is safe inside a `<script>` element.
std::string page_line(Value record);

}  // namespace sheaf::trace
