#pragma once

#include "monitor.hpp"

#include <functional>
#include <string_view>

namespace sheaf::program {

struct HttpResponse {
    unsigned status = 200;
    std::string body{};
    const char* content_type = "text/plain";
};

using HttpHandler = std::function<HttpResponse(std::string_view path)>;

/// Answers GET and HEAD requests on one thread, one request for each connection, in bounded time and memory.
class HttpListener {
public:
    /// Throws `std::runtime_error` if it cannot listen.
    HttpListener(const MetricsAddress& address, HttpHandler handler);
    ~HttpListener();

    std::uint16_t port() const;

private:
    class Service;

    std::unique_ptr<Service> service_;
};

}  // namespace sheaf::program
