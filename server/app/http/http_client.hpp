#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/detail/function_ref.hpp>

#include <cstdint>
#include <string>

namespace sheaf::program {

struct JsonRequest {
    std::string path;
    std::string body = "{}";
    const char* method = "POST";
};

/// Sends the request to that port of this machine, and waits up to 2 s for a status of success. It gives up sooner if
/// `must_give_up`, which it asks every few milliseconds.
Result<void> send_request(std::uint16_t port, const JsonRequest& request, detail::FunctionRef<bool()> must_give_up);

}  // namespace sheaf::program
