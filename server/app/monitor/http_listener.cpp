#include "http_listener.hpp"

#include <sheaf/net/detail/platform.hpp>

#include <arpa/inet.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <sstream>
#include <stdexcept>
#include <system_error>
#include <utility>
#include <vector>

namespace sheaf::program {
namespace {

constexpr std::size_t max_connections = 32;
constexpr std::size_t max_head_bytes = 4096;
constexpr detail::NetTime head_timeout{2};
constexpr int deadline_check_ms = 250;

/// Only the request line matters. The headers and the query are ignored.
HttpResponse route(const std::string& head, const HttpHandler& handler) {
    std::string method;
    std::string target;
    std::string version;
    std::istringstream(head.substr(0, head.find("\r\n"))) >> method >> target >> version;
    if (version != "HTTP/1.1" && version != "HTTP/1.0") return {"400 Bad Request"};
    if (method != "GET" && method != "HEAD") return {"405 Method Not Allowed", "only GET and HEAD are served\n"};
    try {
        return handler(target.substr(0, target.find_first_of("?#")));
    } catch (const std::exception&) {
        // On this thread it would end the match.
        return {"500 Internal Server Error"};
    }
}

/// A response fits the socket's send buffer, so this never waits for the client to read.
void send_response(int socket, const HttpResponse& response, bool with_body) {
    std::ostringstream out;
    out << "HTTP/1.1 " << response.status
        << "\r\nAllow: GET, HEAD\r\nConnection: close\r\nContent-Type: " << response.content_type
        << "\r\nContent-Length: " << response.body.size() << "\r\n\r\n";
    if (with_body) out << response.body;
    send(socket, out.view().data(), out.view().size(), MSG_NOSIGNAL);
}

}  // namespace

HttpListener::HttpListener(const MetricsAddress& address, HttpHandler handler)
    : handler_(std::move(handler)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
    sockaddr_in local{.sin_family = AF_INET, .sin_port = htons(address.port)};
    if (inet_pton(AF_INET, address.host == "localhost" ? "127.0.0.1" : address.host.c_str(), &local.sin_addr) != 1) {
        throw std::invalid_argument("--metrics: \"" + address.host + "\" is not an IPv4 address");
    }
    auto* const generic = reinterpret_cast<sockaddr*>(&local);
    socklen_t size = sizeof local;
    const int descriptor = listener_.get();
    const int yes = 1;
    const int buffer_bytes = 64 * 1024;
    if (descriptor < 0 || setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
        setsockopt(descriptor, SOL_SOCKET, SO_SNDBUF, &buffer_bytes, sizeof buffer_bytes) != 0 ||
        bind(descriptor, generic, size) != 0 || listen(descriptor, SOMAXCONN) != 0 ||
        getsockname(descriptor, generic, &size) != 0) {
        const std::string cause = std::generic_category().message(errno);
        throw std::runtime_error("cannot serve metrics on " + address.host + ":" + std::to_string(address.port) + ": " +
                                 cause);
    }
    port_ = ntohs(local.sin_port);
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

HttpListener::~HttpListener() {
    thread_.request_stop();
    // This wakes the thread.
    shutdown(listener_.get(), SHUT_RDWR);
}

void HttpListener::serve(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
        std::vector<pollfd> sockets{{listener_.get(), POLLIN, 0}};
        for (const Request& request : requests_) sockets.push_back({request.socket.get(), POLLIN, 0});
        poll(sockets.data(), sockets.size(), requests_.empty() ? -1 : deadline_check_ms);
        accept_one();
        requests_.remove_if([&](Request& request) { return stop.stop_requested() || advance(request); });
    }
}

void HttpListener::accept_one() {
    const int descriptor = accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (descriptor < 0) {
        // When the process is out of descriptors the listener stays readable, and the loop would spin.
        if (errno == EMFILE || errno == ENFILE) poll(nullptr, 0, deadline_check_ms);
        return;
    }
    // The oldest connection is closed, so that idle clients cannot keep a health check out.
    if (requests_.size() == max_connections) requests_.pop_front();
    requests_.push_back({detail::Descriptor(descriptor), detail::steady_now() + head_timeout});
}

bool HttpListener::advance(Request& request) const {
    const int socket = request.socket.get();
    std::array<char, max_head_bytes> buffer{};
    const ssize_t count = recv(socket, buffer.data(), max_head_bytes - request.head.size(), 0);
    if (count == 0 || (count < 0 && errno != EAGAIN)) return true;
    if (count > 0) request.head.append(buffer.data(), static_cast<std::size_t>(count));

    const bool is_complete = request.head.find("\r\n\r\n") != std::string::npos;
    if (!is_complete && request.head.size() < max_head_bytes) return detail::steady_now() >= request.deadline;
    const HttpResponse too_large{"431 Request Header Fields Too Large"};
    send_response(socket, is_complete ? route(request.head, handler_) : too_large, !request.head.starts_with("HEAD "));
    return true;
}

}  // namespace sheaf::program
