#include "http_port.hpp"

#include <sheaf/net/detail/platform.hpp>

#include <arpa/inet.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>
#include <vector>

namespace sheaf::program {
namespace {

constexpr std::size_t most_callers = 32;
constexpr std::size_t most_head_bytes = 4096;
constexpr detail::NetTime head_patience{2};
constexpr int deadline_check_ms = 250;
constexpr std::string_view head_too_large =
    "HTTP/1.1 431 Request Header Fields Too Large\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";

/// An answer fits the socket's buffer, so this does not depend on the caller's reading.
void send_answer(int descriptor, std::string_view bytes) {
    send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

}  // namespace

HttpPort::HttpPort(const MetricsAddress& address, HttpSite site)
    : site_(std::move(site)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
    sockaddr_in place{.sin_family = AF_INET, .sin_port = htons(address.port)};
    if (inet_pton(AF_INET, address.host == "localhost" ? "127.0.0.1" : address.host.c_str(), &place.sin_addr) != 1) {
        throw std::invalid_argument("--metrics: \"" + address.host + "\" is not an IPv4 address");
    }
    auto* const any_place = reinterpret_cast<sockaddr*>(&place);
    socklen_t size = sizeof place;
    const int descriptor = listener_.get();
    const int yes = 1;
    const int buffer_bytes = 64 * 1024;
    if (descriptor < 0 || setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
        setsockopt(descriptor, SOL_SOCKET, SO_SNDBUF, &buffer_bytes, sizeof buffer_bytes) != 0 ||
        bind(descriptor, any_place, size) != 0 || listen(descriptor, SOMAXCONN) != 0 ||
        getsockname(descriptor, any_place, &size) != 0) {
        const std::string cause = std::generic_category().message(errno);
        throw std::runtime_error("cannot serve metrics on " + address.host + ":" + std::to_string(address.port) + ": " +
                                 cause);
    }
    port_ = ntohs(place.sin_port);
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

HttpPort::~HttpPort() {
    thread_.request_stop();
    // This wakes the thread.
    shutdown(listener_.get(), SHUT_RDWR);
}

void HttpPort::serve(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
        wait_for_input();
        admit();
        callers_.remove_if([&](Caller& caller) { return stop.stop_requested() || attend(caller); });
    }
}

void HttpPort::wait_for_input() const {
    std::vector<pollfd> requests{{listener_.get(), POLLIN, 0}};
    for (const Caller& caller : callers_) requests.push_back({caller.socket.get(), POLLIN, 0});
    poll(requests.data(), requests.size(), callers_.empty() ? -1 : deadline_check_ms);
}

void HttpPort::admit() {
    const int descriptor = accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (descriptor < 0) {
        // Out of descriptors, the listener stays readable.
        if (errno == EMFILE || errno == ENFILE) poll(nullptr, 0, deadline_check_ms);
        return;
    }
    // The oldest goes, so that idle callers cannot keep a health check out.
    if (callers_.size() == most_callers) callers_.pop_front();
    callers_.emplace_back(descriptor, detail::steady_now() + head_patience);
}

bool HttpPort::attend(Caller& caller) const {
    const int descriptor = caller.socket.get();
    std::array<char, most_head_bytes> buffer{};
    const ssize_t count = recv(descriptor, buffer.data(), most_head_bytes - caller.head.size(), 0);
    if (count == 0 || (count < 0 && errno != EAGAIN)) return true;
    if (count > 0) caller.head.append(buffer.data(), static_cast<std::size_t>(count));

    if (caller.head.find("\r\n\r\n") != std::string::npos) {
        try {
            send_answer(descriptor, answer_http_request(caller.head, site_));
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): what the parser throws on gets no answer
        }
        return true;
    }
    if (caller.head.size() < most_head_bytes) return detail::steady_now() >= caller.deadline;
    send_answer(descriptor, head_too_large);
    return true;
}

}  // namespace sheaf::program
