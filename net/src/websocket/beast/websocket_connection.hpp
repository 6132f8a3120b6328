#pragma once

#include "websocket/batches.hpp"
#include "websocket/websocket_url.hpp"

#include <boost/asio/ip/tcp.hpp>

#include <functional>
#include <memory>

namespace sheaf::detail {

using Tcp = boost::asio::ip::tcp;

/// One WebSocket connection, whose work is done by the handlers of its socket's `io_context`. It reads a batch only
/// once the last has been taken, so a peer that sends too much is held up by TCP.
class WebSocketConnection : public std::enable_shared_from_this<WebSocketConnection> {
public:
    struct Settings {
        std::size_t max_incoming_message = 0;
        /// Called when it has opened or ended, and when a batch has arrived.
        std::function<void()> on_news;
    };
    struct End {
        std::string reason;  ///< Empty if nothing answered at the server's address.
    };

    WebSocketConnection(Tcp::socket socket, Settings settings);
    WebSocketConnection(const WebSocketConnection&) = delete;
    WebSocketConnection& operator=(const WebSocketConnection&) = delete;
    ~WebSocketConnection();

    /// Call one of these two first.
    void accept();
    void connect(const std::vector<Tcp::endpoint>& endpoints, const WebSocketUrl& url);

    [[nodiscard]] bool has_opened() const { return has_opened_; }
    /// Set once nothing more will arrive.
    [[nodiscard]] const std::optional<End>& end() const { return end_; }
    /// The next message or packet. Its bytes are valid until the next call.
    std::optional<BatchItem> take();

    void send(const BatchItem& item) { outgoing_.add(item); }
    [[nodiscard]] std::size_t queued_bytes() const { return outgoing_.bytes(); }
    /// Starts to write what has been sent.
    void flush();

    /// Writes what is queued, and then closes in good order. The other side is told the reason, if there is one.
    void close(std::string reason = {});
    /// Closes the socket at once.
    void abort(std::string reason);

private:
    /// Beast's types, which take long to compile.
    struct Stream;

    void on_opened();
    void read();
    [[nodiscard]] std::string explain(boost::system::error_code error) const;

    std::unique_ptr<Stream> stream_;
    Settings settings_;
    BatchQueue outgoing_;
    std::span<const std::uint8_t> untaken_;  ///< The rest of the batch that was read last.
    std::optional<std::string> close_reason_;
    std::optional<End> end_;
    bool has_opened_ = false;
    bool is_reading_ = false;
    bool has_begun_close_ = false;
};

}  // namespace sheaf::detail
