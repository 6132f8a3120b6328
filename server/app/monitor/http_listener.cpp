#include "http_listener.hpp"

#include <sheaf/os/os.hpp>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>

#include <deque>
#include <stdexcept>

namespace sheaf::program {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr std::size_t max_connections = 32;
constexpr std::size_t max_head_bytes = 4096;
constexpr std::chrono::seconds exchange_timeout{2};
constexpr std::chrono::milliseconds accept_retry_interval{250};

/// One connection, with its request and its response. Its handlers keep it alive.
class Exchange : public std::enable_shared_from_this<Exchange> {
public:
    Exchange(Tcp::socket socket, const HttpHandler& handler) : stream_(std::move(socket)), handler_(handler) {
        // The body is never read, so no length is a reason to refuse.
        request_.body_limit(boost::none);
    }

    void start() {
        stream_.expires_after(exchange_timeout);
        // Beast's `header_limit` counts only what it has yet to parse, so the whole head is read first.
        asio::async_read_until(stream_, asio::dynamic_buffer(head_, max_head_bytes), "\r\n\r\n",
                               [self = shared_from_this()](error_code error, std::size_t size) {
                                   if (!error) self->request_.put(asio::buffer(self->head_, size), error);
                                   self->answer(error);
                               });
    }
    void close() { stream_.close(); }

private:
    /// Only the request line matters. The headers and the query are ignored.
    HttpResponse route(error_code error) const {
        if (error == asio::error::not_found) return {431};
        if (error) return {400};
        const http::verb method = request_.get().method();
        if (method != http::verb::get && method != http::verb::head) return {405, "only GET and HEAD are served\n"};
        const std::string target(request_.get().target());
        try {
            return handler_(target.substr(0, target.find_first_of("?#")));
        } catch (const std::exception&) {
            // On this thread it would end the match.
            return {500};
        }
    }

    void answer(error_code error) {
        HttpResponse answer = route(error);
        response_.result(answer.status);
        response_.set(http::field::allow, "GET, HEAD");
        response_.set(http::field::content_type, answer.content_type);
        response_.keep_alive(false);
        response_.content_length(answer.body.size());
        if (error || request_.get().method() != http::verb::head) response_.body() = std::move(answer.body);
        stream_.expires_after(exchange_timeout);
        http::async_write(stream_, response_, [self = shared_from_this()](error_code, std::size_t) {});
    }

    boost::beast::tcp_stream stream_;
    const HttpHandler& handler_;
    std::string head_;
    http::request_parser<http::empty_body> request_;
    http::response<http::string_body> response_;
};

}  // namespace

class HttpListener::Service {
public:
    Service(const Tcp::endpoint& local, HttpHandler handler)
        : handler_(std::move(handler)), acceptor_(io_, local, os::listeners_reuse_address()) {
        port = acceptor_.local_endpoint().port();
        accept_next();
        thread_ = os::start_thread_without_signals([this] { io_.run(); });
    }
    Service(const Service&) = delete;
    Service& operator=(const Service&) = delete;
    ~Service() {
        io_.stop();
        thread_.join();
    }

    std::uint16_t port = 0;

private:
    void accept_next() {
        acceptor_.async_accept([this](error_code error, Tcp::socket socket) {
            if (!error) return admit(std::move(socket));
            // When the process is out of descriptors the next accept would fail at once too, and this would spin.
            retry_.expires_after(accept_retry_interval);
            retry_.async_wait([this](error_code) { accept_next(); });
        });
    }

    void admit(Tcp::socket socket) {
        std::erase_if(exchanges_, [](const std::weak_ptr<Exchange>& each) { return each.expired(); });
        // The oldest connection is closed, so that idle clients cannot keep a health check out.
        if (exchanges_.size() == max_connections) {
            exchanges_.front().lock()->close();
            exchanges_.pop_front();
        }
        const auto exchange = std::make_shared<Exchange>(std::move(socket), handler_);
        exchanges_.push_back(exchange);
        exchange->start();
        accept_next();
    }

    HttpHandler handler_;
    asio::io_context io_{1};
    Tcp::acceptor acceptor_;
    asio::steady_timer retry_{io_};
    std::deque<std::weak_ptr<Exchange>> exchanges_;  ///< Oldest first.
    std::thread thread_;
};

HttpListener::HttpListener(const MetricsAddress& address, HttpHandler handler) {
    error_code is_no_ip;
    const auto ip = asio::ip::make_address_v4(address.host == "localhost" ? "127.0.0.1" : address.host, is_no_ip);
    if (is_no_ip) throw std::invalid_argument("--metrics: \"" + address.host + "\" is not an IPv4 address");
    try {
        service_ = std::make_unique<Service>(Tcp::endpoint(ip, address.port), std::move(handler));
    } catch (const boost::system::system_error& error) {
        throw std::runtime_error("cannot serve metrics on " + address.host + ":" + std::to_string(address.port) + ": " +
                                 error.code().message());
    }
}

HttpListener::~HttpListener() = default;

std::uint16_t HttpListener::port() const {
    return service_->port;
}

}  // namespace sheaf::program
