#pragma once

#include "http/http_request.hpp"

#include <sheaf/core/base/result.hpp>

// The inspector has no password, and a developer's browser can reach it from any site's page. These keep such pages
// out.
namespace sheaf::program {

/// Succeeds unless another site may have caused the request.
Result<void> check_same_origin(const HttpRequest& request);

/// For a request for data. Over plain HTTP to another machine, a browser does not say which site an `<img>` or a
/// `<script>` is on. Those cannot set a header, and a script of another site needs a preflight for it, which fails.
Result<void> check_asked_by_script(const HttpRequest& request);

}  // namespace sheaf::program
