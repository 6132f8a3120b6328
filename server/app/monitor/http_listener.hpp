#pragma once

#include "monitor.hpp"

#include <sheaf/net/detail/descriptor.hpp>
#include <sheaf/net/detail/net_time.hpp>

#include <functional>
#include <list>
#include <thread>

namespace sheaf::program {

struct HttpResponse {
    const char* status = "200 OK";
    std::string body{};
    const char* content_type = "text/plain";
};

using HttpHandler = std::function<HttpResponse(std::string_view path)>;

/// Answers GET and HEAD requests on one thread, one request for each connection, in bounded time and memory.
///
/// `httplib::Server` (0.11) cannot replace it. That stores any number of headers, and lets a request take any time, so
/// eight slow clients block the health check. Its public interface gives no access to the socket to limit either.
class HttpListener {
public:
    /// Throws `std::runtime_error` if it cannot listen.
    HttpListener(const MetricsAddress& address, HttpHandler handler);
    ~HttpListener();

    std::uint16_t port() const { return port_; }

private:
    struct Request {
        detail::Descriptor socket;
        detail::NetTime deadline;
        std::string head{};  ///< The request line and the headers, as far as they have arrived.
    };

    void serve(const std::stop_token& stop);
    void accept_one();
    /// Reads what has arrived, and answers once the head is complete. Returns whether to close the connection.
    bool advance(Request& request) const;

    HttpHandler handler_;
    detail::Descriptor listener_;
    std::uint16_t port_ = 0;
    std::list<Request> requests_;  ///< Oldest first.
    std::jthread thread_;
};

}  // namespace sheaf::program
