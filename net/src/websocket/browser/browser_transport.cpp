#include "transport/address_errors.hpp"
#include "websocket/websocket_rules.hpp"
#include "websocket/websocket_url.hpp"

#include <sheaf/net/detail/websocket_transport.hpp>

#include <emscripten/websocket.h>

// The constructor of a WebSocket throws in JavaScript, where C++ cannot catch it.
// clang-format off
EM_JS_DEPS(sheaf_websocket, "emscripten_websocket_new")
EM_JS(int, sheaf_try_new_websocket, (EmscriptenWebSocketCreateAttributes* attributes), {
    try { return _emscripten_websocket_new(attributes); } catch { return 0; }
})
// clang-format on

namespace sheaf::detail {
namespace {

/// A client on the browser's own WebSocket. Its events arrive only while the program is in the browser's event loop.
class BrowserTransport final : public Transport {
public:
    BrowserTransport(const std::string& url, std::string authority) : authority_(std::move(authority)) {
        EmscriptenWebSocketCreateAttributes attributes{.url = url.c_str()};
        socket_ = sheaf_try_new_websocket(&attributes);
        if (socket_ <= 0) {
            throw std::runtime_error("cannot connect to " + quoted_address(url) +
                                     ": the browser forbids it; a page from https:// needs wss://");
        }
        emscripten_websocket_set_onopen_callback(socket_, this, on_open);
        emscripten_websocket_set_onmessage_callback(socket_, this, on_message);
        emscripten_websocket_set_onclose_callback(socket_, this, on_close);
    }
    ~BrowserTransport() override { close_socket(); }

    std::optional<TransportEvent> poll(NetTime now) override {
        if (stage_ == Stage::opening && has_opened_) {
            stage_ = Stage::open;
            return TransportEvent{.kind = TransportEvent::Kind::connected, .peer = server_peer};
        }
        if (stage_ == Stage::opening) {
            opening_since_ = opening_since_.value_or(now);
            if (!end_reason_ && now - *opening_since_ < opening_timeout) return std::nullopt;
            // A browser does not tell a page why a connection failed.
            disconnect(server_peer);
            return disconnection(server_peer, "no server answered at " + authority_, true);
        }
        if (stage_ != Stage::open) return std::nullopt;
        if (const std::optional<BatchItem> item = take())
            return TransportEvent{.kind = item->kind, .peer = server_peer, .bytes = item->bytes};
        if (!end_reason_) return std::nullopt;
        disconnect(server_peer);
        return disconnection(server_peer, *end_reason_, false);
    }

    void send_message(PeerId /*peer*/, std::span<const std::uint8_t> bytes) override {
        check_send_size("message", bytes.size(), max_message_bytes());
        if (!can_send()) return;
        if (queued_bytes() >= max_queued_bytes) return abort(unread_reason);
        outgoing_.add({TransportEvent::Kind::message, bytes});
    }
    void send_packet(PeerId /*peer*/, std::span<const std::uint8_t> bytes) override {
        check_send_size("packet", bytes.size(), largest_packet_limit);
        if (can_send() && queued_bytes() < max_queued_packet_bytes)
            outgoing_.add({TransportEvent::Kind::packet, bytes});
    }
    void flush(NetTime /*now*/) override {
        while (can_send() && outgoing_.bytes() > 0) {
            const std::span<const std::uint8_t> batch = outgoing_.begin_write();
            emscripten_websocket_send_binary(socket_, const_cast<std::uint8_t*>(batch.data()), batch.size());
            outgoing_.end_write();
        }
    }
    // The browser's count lags behind its writes, so one batch may stand in it without holding the next one up.
    [[nodiscard]] std::size_t send_room(PeerId /*peer*/) const override {
        return max_batch_bytes - std::min(queued_bytes(), max_batch_bytes);
    }

    // The browser delivers what it has been given, also after the socket is closed here.
    void disconnect(PeerId /*peer*/) override {
        flush({});
        close_socket();
        stage_ = Stage::ended;
    }
    [[nodiscard]] bool idle() const override { return true; }
    void wait(NetTime /*at_most*/) override {}

    [[nodiscard]] std::size_t max_packet_bytes(PeerId /*peer*/) const override { return largest_packet_limit; }
    [[nodiscard]] std::size_t max_message_bytes() const override { return max_message_bytes_to_server; }
    [[nodiscard]] std::string address(PeerId /*peer*/) const override {
        return stage_ == Stage::open ? authority_ : std::string();
    }

private:
    /// As the layer above knows it.
    enum class Stage : std::uint8_t { opening, open, ended };

    /// What a batch counts for beyond its bytes, so that a flood of tiny ones is bounded too.
    static constexpr std::size_t batch_overhead_bytes = 64;

    static bool on_open(int /*type*/, const EmscriptenWebSocketOpenEvent* /*event*/, void* self) {
        static_cast<BrowserTransport*>(self)->has_opened_ = true;
        return true;
    }
    static bool on_message(int /*type*/, const EmscriptenWebSocketMessageEvent* event, void* self) {
        static_cast<BrowserTransport*>(self)->keep({event->data, event->numBytes});
        return true;
    }
    static bool on_close(int /*type*/, const EmscriptenWebSocketCloseEvent* event, void* self) {
        static_cast<BrowserTransport*>(self)->abort(explain_close(event->reason));
        return true;
    }

    /// A page cannot stop reading, so one that does not poll loses the connection, and may resume later.
    void keep(std::span<const std::uint8_t> batch) {
        if (batch.size() > batch_item_header_bytes + max_message_bytes_to_client) return abort(oversized_batch_reason);
        if (incoming_bytes_ + batch.size() > max_queued_bytes) return abort("this page has fallen too far behind");
        incoming_.emplace_back(batch.begin(), batch.end());
        incoming_bytes_ += batch.size() + batch_overhead_bytes;
    }

    std::optional<BatchItem> take() {
        while (untaken_.empty()) {
            if (incoming_.empty()) return std::nullopt;
            current_ = std::move(incoming_.front());
            incoming_.pop_front();
            incoming_bytes_ -= current_.size() + batch_overhead_bytes;
            untaken_ = current_;
        }
        const std::optional<BatchItem> item = take_batch_item(untaken_, max_message_bytes_to_client);
        if (!item) abort(malformed_batch_reason);
        return item;
    }

    [[nodiscard]] bool can_send() const { return stage_ == Stage::open && socket_ > 0; }

    [[nodiscard]] std::size_t queued_bytes() const {
        std::size_t in_browser = 0;
        if (socket_ > 0) emscripten_websocket_get_buffered_amount(socket_, &in_browser);
        return outgoing_.bytes() + in_browser;
    }

    void abort(std::string reason) {
        if (!end_reason_) end_reason_ = std::move(reason);
        close_socket();
    }

    /// No callback runs after it.
    void close_socket() {
        constexpr unsigned short normal_closure = 1000;
        if (socket_ <= 0) return;
        emscripten_websocket_close(socket_, normal_closure, nullptr);
        emscripten_websocket_delete(std::exchange(socket_, 0));
    }

    std::string authority_;
    EMSCRIPTEN_WEBSOCKET_T socket_ = 0;
    Stage stage_ = Stage::opening;
    bool has_opened_ = false;
    std::optional<NetTime> opening_since_;
    std::optional<std::string> end_reason_;  ///< Set once nothing more will arrive.
    BatchQueue outgoing_;
    std::deque<std::vector<std::uint8_t>> incoming_;
    std::size_t incoming_bytes_ = 0;
    std::vector<std::uint8_t> current_;
    std::span<const std::uint8_t> untaken_;  ///< The rest of `current_`.
};

}  // namespace

WebSocketListener listen_websocket(const std::string& /*address*/, std::size_t /*max_peers*/,
                                   std::optional<std::size_t> /*max_per_address*/) {
    throw std::invalid_argument("a page in a browser cannot listen for connections");
}

TransportFactory websocket_connector(const std::string& url) {
    return [url, authority = parse_websocket_url(url, /*has_tls=*/true).authority] {
        return std::make_unique<BrowserTransport>(url, authority);
    };
}

}  // namespace sheaf::detail
