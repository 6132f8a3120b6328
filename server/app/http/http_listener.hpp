#pragma once

#include "http/http_request.hpp"
#include "listen_address.hpp"

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sheaf::program {

struct HttpResponse {
    unsigned status = 200;
    std::string body{};
    const char* content_type = "text/plain; charset=utf-8";
};

using HttpHandler = std::function<HttpResponse(const HttpRequest&)>;

struct HttpOptions {
    std::string flag;     ///< The one that gave the address, for errors.
    std::string purpose;  ///< For errors too, as in `cannot serve metrics`.
    /// For reading a request, and again for writing its response.
    std::chrono::seconds timeout{2};
    /// For a request's line and headers.
    std::size_t max_head_bytes = 4096;
    /// Added to every response.
    std::vector<std::pair<std::string, std::string>> headers{};
    /// Picks the requests that take long. A second thread answers those, one at a time, so that they delay no others.
    std::function<bool(const HttpRequest&)> is_slow{};
};

/// Whether `host` is an IPv4 address, or an IPv6 address without brackets.
[[nodiscard]] bool is_ip_address(const std::string& host);

/// Answers GET and HEAD requests on a thread of its own, one request for each connection, in bounded time and memory.
class HttpListener {
public:
    /// Throws `std::invalid_argument` for a host that is no address, and `std::runtime_error` if it cannot listen.
    HttpListener(const ListenAddress& address, HttpOptions options, HttpHandler handler);
    ~HttpListener();

    [[nodiscard]] std::uint16_t port() const;
    /// As in `http://[::1]:8080`.
    [[nodiscard]] std::string url() const;
    [[nodiscard]] bool is_loopback() const;

private:
    class Service;

    std::unique_ptr<Service> service_;
};

}  // namespace sheaf::program
