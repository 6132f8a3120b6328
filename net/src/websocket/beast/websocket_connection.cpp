#include "websocket/beast/websocket_connection.hpp"

#include "websocket/websocket_rules.hpp"

#include <boost/beast/core/basic_stream.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/websocket/stream.hpp>

#include <algorithm>
#include <limits>

namespace sheaf::detail {
namespace {

namespace beast = boost::beast;
namespace websocket = beast::websocket;
using beast::error_code;

/// Room for a browser's cookies, and for what proxies add.
constexpr std::size_t max_request_bytes = std::size_t{16} << 10U;

/// A Beast rate policy that bounds what a peer can make us read without completing a batch. Beast's own limits count
/// neither an HTTP head as a whole, nor pings, nor empty frames.
class ReadAllowance {
public:
    void on_opened(std::size_t largest_batch) { left_ = most_ = largest_batch + max_request_bytes; }
    /// A batch earns back its own bytes, and its framing.
    void on_batch(std::size_t bytes) { left_ = std::min(most_, left_ + bytes + bytes / 8 + 16); }

    // Beast calls these. Once nothing is left it reads no more, and calls `on_timer` each second.
    [[nodiscard]] std::size_t available_read_bytes() const { return left_; }
    void transfer_read_bytes(std::size_t bytes) { left_ -= std::min(left_, bytes); }
    void on_timer() { left_ = std::min<std::size_t>(most_, left_ + 1024); }
    static std::size_t available_write_bytes() { return std::numeric_limits<std::size_t>::max(); }
    static void transfer_write_bytes(std::size_t /*bytes*/) {}

private:
    std::size_t left_ = max_request_bytes;
    std::size_t most_ = 0;  ///< Zero until the connection has opened.
};

/// Left alone, the system takes megabytes for a slow peer, and all of that is stale by the time that it leaves.
#ifdef TCP_NOTSENT_LOWAT
struct UnsentLimit {
    int bytes = 16 << 10;

    static int level(const Tcp& /*protocol*/) { return IPPROTO_TCP; }
    static int name(const Tcp& /*protocol*/) { return TCP_NOTSENT_LOWAT; }
    [[nodiscard]] const int* data(const Tcp& /*protocol*/) const { return &bytes; }
    static std::size_t size(const Tcp& /*protocol*/) { return sizeof bytes; }
};
#else
struct UnsentLimit : Tcp::socket::send_buffer_size {
    UnsentLimit() : Tcp::socket::send_buffer_size(max_batch_bytes) {}
};
#endif

}  // namespace

struct WebSocketConnection::Stream {
    explicit Stream(Tcp::socket connected) : websocket(std::move(connected)) {}

    using MeteredTcp = beast::basic_stream<Tcp, boost::asio::any_io_executor, ReadAllowance>;

    MeteredTcp& tcp() { return websocket.next_layer(); }

    /// Without compression, which encrypted bytes would not gain from.
    websocket::stream<MeteredTcp, false> websocket;
    beast::flat_buffer incoming;
    std::optional<beast::http::request_parser<beast::http::empty_body>> request;
};

WebSocketConnection::WebSocketConnection(Tcp::socket socket, Settings settings)
    : stream_(std::make_unique<Stream>(std::move(socket))), settings_(std::move(settings)) {
    stream_->websocket.binary(true);
    stream_->websocket.auto_fragment(false);
    stream_->websocket.read_message_max(
        std::max(max_batch_bytes, batch_item_header_bytes + settings_.max_incoming_message));
}

WebSocketConnection::~WebSocketConnection() = default;

void WebSocketConnection::accept() {
    // The stream could read the request by itself, but has room for only 1,536 bytes of it.
    stream_->request.emplace().header_limit(max_request_bytes);
    const auto on_answered = [self = shared_from_this()](error_code error) {
        self->stream_->request.reset();
        error ? self->abort(error.message()) : self->on_opened();
    };
    beast::http::async_read_header(stream_->tcp(), stream_->incoming, *stream_->request,
                                   [self = shared_from_this(), on_answered](error_code error, std::size_t /*bytes*/) {
                                       if (error) return self->abort(error.message());
                                       self->stream_->websocket.async_accept(self->stream_->request->get(),
                                                                             on_answered);
                                   });
}

void WebSocketConnection::connect(const std::vector<Tcp::endpoint>& endpoints, const WebSocketUrl& url) {
    const auto on_answered = [self = shared_from_this(), url](error_code error) {
        error ? self->abort(url.authority + " does not take WebSocket connections") : self->on_opened();
    };
    stream_->tcp().async_connect(endpoints,
                                 [self = shared_from_this(), url, on_answered](error_code error, const Tcp::endpoint&) {
                                     if (error) return self->abort({});
                                     self->stream_->websocket.async_handshake(url.authority, url.target, on_answered);
                                 });
}

void WebSocketConnection::on_opened() {
    error_code ignored;
    std::ignore = stream_->tcp().socket().set_option(Tcp::no_delay(true), ignored);
    std::ignore = stream_->tcp().socket().set_option(UnsentLimit(), ignored);
    stream_->tcp().rate_policy().on_opened(stream_->websocket.read_message_max());
    has_opened_ = true;
    settings_.on_news();
}

std::optional<BatchItem> WebSocketConnection::take() {
    if (untaken_.empty()) {
        if (!is_reading_ && !end_) read();
        return std::nullopt;
    }
    const std::optional<BatchItem> item = take_batch_item(untaken_, settings_.max_incoming_message);
    if (item) return item;
    untaken_ = {};
    abort(malformed_batch_reason);
    return std::nullopt;
}

void WebSocketConnection::read() {
    is_reading_ = true;
    stream_->incoming.clear();
    stream_->websocket.async_read(stream_->incoming, [self = shared_from_this()](error_code error, std::size_t size) {
        self->is_reading_ = false;
        // While it closes, the closing handshake decides when it ends.
        if (error && self->has_begun_close_) return;
        if (error) return self->abort(self->explain(error));
        self->stream_->tcp().rate_policy().on_batch(size);
        self->untaken_ = {static_cast<const std::uint8_t*>(self->stream_->incoming.data().data()), size};
        self->settings_.on_news();
    });
}

std::string WebSocketConnection::explain(error_code error) const {
    if (error == websocket::error::message_too_big) return oversized_batch_reason;
    if (error == websocket::condition::protocol_violation) return "the other side broke the WebSocket protocol";
    return explain_close({stream_->websocket.reason().reason.data(), stream_->websocket.reason().reason.size()});
}

void WebSocketConnection::flush() {
    if (!has_opened_ || has_begun_close_ || end_) return;
    if (const std::span<const std::uint8_t> batch = outgoing_.begin_write(); !batch.empty()) {
        // After a failed write, what has arrived can still be read. The read that follows it reports the end.
        stream_->websocket.async_write(boost::asio::buffer(batch.data(), batch.size()),
                                       [self = shared_from_this()](error_code /*error*/, std::size_t /*bytes*/) {
                                           self->outgoing_.end_write();
                                           self->flush();
                                       });
    } else if (close_reason_ && outgoing_.bytes() == 0) {
        has_begun_close_ = true;
        const auto code =
            close_reason_->empty() ? websocket::close_code::normal : websocket::close_code::try_again_later;
        stream_->websocket.async_close({code, *close_reason_}, [self = shared_from_this()](error_code /*error*/) {
            self->abort(closed_by_peer_reason);
        });
    }
}

void WebSocketConnection::close(std::string reason) {
    if (!has_opened_) return abort(std::move(reason));
    close_reason_ = std::move(reason);
    flush();
}

void WebSocketConnection::abort(std::string reason) {
    if (end_) return;
    end_ = End{std::move(reason)};
    stream_->tcp().close();
    settings_.on_news();
}

}  // namespace sheaf::detail
