#include "http/http_listener.hpp"

#include <sheaf/core/base/log.hpp>
#include <sheaf/os/os.hpp>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>

#include <algorithm>
#include <cctype>
#include <deque>
#include <stdexcept>
#include <thread>

namespace sheaf::program {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr std::size_t max_connections = 32;
/// While the responses that callers have yet to read hold more than this, no other is made.
constexpr std::size_t max_unread_bytes = std::size_t{32} << 20U;
constexpr std::chrono::milliseconds accept_retry_interval{250};

std::string endpoint_text(const Tcp::endpoint& endpoint) {
    const std::string host = endpoint.address().to_string();
    return (endpoint.address().is_v6() ? '[' + host + ']' : host) + ':' + std::to_string(endpoint.port());
}

HttpRequest to_request(const http::request<http::empty_body>& head) {
    const std::string target(head.target());
    const std::string located = target.substr(0, target.find('#'));
    const std::size_t path_end = std::min(located.find('?'), located.size());
    HttpRequest request{located.substr(0, path_end), located.substr(std::min(path_end + 1, located.size()))};
    for (const auto& field : head) {
        std::string name(field.name_string());
        for (char& each : name) each = static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
        const auto [entry, is_first] = request.headers.try_emplace(std::move(name));
        entry->second += (is_first ? "" : ",") + std::string(field.value());
    }
    return request;
}

/// One connection, with its request and its response. Its handlers keep it alive.
class Exchange : public std::enable_shared_from_this<Exchange> {
public:
    using OnRequest = std::function<void(const std::shared_ptr<Exchange>&)>;

    Exchange(Tcp::socket socket, const HttpOptions& options) : stream_(std::move(socket)), options_(options) {
        // The body is never read, so no length is a reason to refuse.
        parser_.body_limit(boost::none);
    }

    /// It refuses a bad request by itself.
    void read(OnRequest on_request) {
        stream_.expires_after(options_.timeout);
        // Beast's `header_limit` counts only what it has yet to parse, so the whole head is read first.
        parser_.header_limit(static_cast<std::uint32_t>(options_.max_head_bytes));
        asio::async_read_until(
            stream_, asio::dynamic_buffer(head_, options_.max_head_bytes), "\r\n\r\n",
            [self = shared_from_this(), on_request = std::move(on_request)](error_code error, std::size_t size) {
                if (!error) self->parser_.put(asio::buffer(self->head_, size), error);
                if (error) return self->send({error == asio::error::not_found ? 431U : 400U});
                const http::verb method = self->parser_.get().method();
                if (method != http::verb::get && method != http::verb::head)
                    return self->send({405, "only GET and HEAD are served\n"});
                self->request_ = to_request(self->parser_.get());
                on_request(self);
            });
    }

    void send(HttpResponse answer) {
        response_.result(answer.status);
        response_.set(http::field::allow, "GET, HEAD");
        response_.set(http::field::content_type, answer.content_type);
        for (const auto& [name, value] : options_.headers) response_.set(name, value);
        response_.keep_alive(false);
        response_.content_length(answer.body.size());
        if (parser_.get().method() != http::verb::head) response_.body() = std::move(answer.body);
        stream_.expires_after(options_.timeout);
        http::async_write(stream_, response_, [self = shared_from_this()](error_code, std::size_t) {});
    }

    void close() { stream_.close(); }
    /// It does not change once it has been read, so any thread may look at it.
    [[nodiscard]] const HttpRequest& request() const { return request_; }
    [[nodiscard]] std::size_t response_bytes() const { return response_.body().size(); }

private:
    boost::beast::tcp_stream stream_;
    const HttpOptions& options_;
    std::string head_;
    http::request_parser<http::empty_body> parser_;
    HttpRequest request_;
    http::response<http::string_body> response_;
};

}  // namespace

class HttpListener::Service {
public:
    Service(const Tcp::endpoint& wanted, HttpOptions options, HttpHandler handler)
        : options_(std::move(options)),
          handler_(std::move(handler)),
          acceptor_(io_, wanted, os::listeners_reuse_address()) {
        local = acceptor_.local_endpoint();
        accept_next();
    }
    Service(const Service&) = delete;
    Service& operator=(const Service&) = delete;
    ~Service() {
        io_.stop();
        slow_io_.stop();
        for (std::thread& thread : threads_) thread.join();
    }

    void start() {
        threads_.reserve(2);
        threads_.push_back(os::start_thread_without_signals([this] { io_.run(); }));
        if (!options_.is_slow) return;
        threads_.push_back(os::start_thread_without_signals([this] {
            const auto never_out_of_work = asio::make_work_guard(slow_io_);
            slow_io_.run();
        }));
    }

    Tcp::endpoint local;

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
            const std::shared_ptr<Exchange> oldest = exchanges_.front().lock();
            oldest->close();
            std::erase(waiting_, oldest);
            exchanges_.pop_front();
        }
        const auto exchange = std::make_shared<Exchange>(std::move(socket), options_);
        exchanges_.push_back(exchange);
        exchange->read([this](const std::shared_ptr<Exchange>& asked) { dispatch(asked); });
        accept_next();
    }

    void dispatch(const std::shared_ptr<Exchange>& exchange) {
        if (options_.is_slow && options_.is_slow(exchange->request())) {
            waiting_.push_back(exchange);
            start_slow_request();
        } else if (admit_response(*exchange)) {
            exchange->send(handle(exchange->request()));
        }
    }

    void start_slow_request() {
        while (!has_slow_request_ && !waiting_.empty()) {
            std::shared_ptr<Exchange> exchange = std::move(waiting_.front());
            waiting_.pop_front();
            if (!admit_response(*exchange)) continue;
            has_slow_request_ = true;
            // The exchange is moved along, so that it ends on the thread that owns its socket.
            asio::post(slow_io_, [this, exchange = std::move(exchange)]() mutable {
                HttpResponse response = handle(exchange->request());
                asio::post(io_, [this, exchange = std::move(exchange), response = std::move(response)]() mutable {
                    exchange->send(std::move(response));
                    has_slow_request_ = false;
                    start_slow_request();
                });
            });
        }
    }

    /// If slow callers hold too much, the one who holds most is dropped. Its memory is free only once its write has
    /// been cancelled, so this request is refused all the same.
    bool admit_response(Exchange& asking) {
        std::size_t unread_bytes = 0;
        std::shared_ptr<Exchange> largest;
        for (const std::weak_ptr<Exchange>& each : exchanges_) {
            const std::shared_ptr<Exchange> exchange = each.lock();
            if (!exchange) continue;
            unread_bytes += exchange->response_bytes();
            if (!largest || exchange->response_bytes() > largest->response_bytes()) largest = exchange;
        }
        if (unread_bytes <= max_unread_bytes) return true;
        largest->close();
        asking.send({503, "too many responses are unread; try again\n"});
        return false;
    }

    [[nodiscard]] HttpResponse handle(const HttpRequest& request) const {
        try {
            return handler_(request);
        } catch (const std::exception&) {
            // On this thread it would end the match.
            return {500};
        }
    }

    HttpOptions options_;
    HttpHandler handler_;
    asio::io_context io_;
    asio::io_context slow_io_;
    Tcp::acceptor acceptor_;
    asio::steady_timer retry_{io_};
    std::deque<std::weak_ptr<Exchange>> exchanges_;  ///< Oldest first.
    std::deque<std::shared_ptr<Exchange>> waiting_;  ///< Slow requests that have not been started.
    bool has_slow_request_ = false;
    std::vector<std::thread> threads_;
};

bool is_ip_address(const std::string& host) {
    error_code is_no_ip;
    asio::ip::make_address(host, is_no_ip);
    return !is_no_ip;
}

HttpListener::HttpListener(const ListenAddress& address, HttpOptions options, HttpHandler handler) {
    const std::string host = address.host == "localhost" ? "127.0.0.1" : address.host;
    if (!is_ip_address(host))
        throw std::invalid_argument(printable(options.flag + ": \"" + host + "\" is not an IP address or localhost"));
    const Tcp::endpoint wanted(asio::ip::make_address(host), address.port);
    const std::string failure = "cannot serve " + options.purpose + " on " + endpoint_text(wanted) + ": ";
    try {
        service_ = std::make_unique<Service>(wanted, std::move(options), std::move(handler));
        service_->start();
    } catch (const boost::system::system_error& error) {
        throw std::runtime_error(failure + error.code().message());
    }
}

HttpListener::~HttpListener() = default;

std::uint16_t HttpListener::port() const {
    return service_->local.port();
}

std::string HttpListener::url() const {
    return "http://" + endpoint_text(service_->local);
}

bool HttpListener::is_loopback() const {
    return service_->local.address().is_loopback();
}

}  // namespace sheaf::program
